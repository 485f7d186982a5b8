'use strict';
// Enters the stores that are bound to a channel, the first to be bound outermost.

const { throwLater } = require('./deliver');

/**
 * @typedef {object} Store
 * @property {(value: unknown, callback: () => unknown) => unknown} run
 * @property {(value: unknown) => Disposable} [withScope]
 * @property {(value: unknown) => void} enterWith
 * @property {() => unknown} getStore
 *
 * @typedef {((message: any) => unknown) | undefined} Transform
 * @typedef {Map<Store, Transform>} Bindings
 */

// Node's Map has an iterator of its own, which V8 cannot optimize.
const { entries } = Map.prototype;

/** @type {(bindings: Bindings | undefined) => bindings is Bindings} */
const hasAny = (bindings) => bindings !== undefined && bindings.size > 0;

const FAILED = Symbol('failed');

/** @type {(transform: Transform, message: unknown) => unknown} */
const valueFor = (transform, message) => {
  if (!transform) return message;
  try {
    return transform(message);
  } catch (error) {
    throwLater(error);
    return FAILED;
  }
};

/** @type {(store: Store, transform: Transform, message: unknown, next: () => unknown) => unknown} */
const runInStore = (store, transform, message, next) => {
  const value = valueFor(transform, message);
  return value === FAILED ? next() : store.run(value, next);
};

/**
 * @param {Bindings} bindings exactly one
 * @param {unknown} message
 * @param {() => unknown} callback
 */
function runInOnlyStore(bindings, message, callback) {
  const only = /** @type {[Store, Transform]} */ (entries.call(bindings).next().value);
  return runInStore(only[0], only[1], message, callback);
}

/** @type {(bindings: Bindings, message: unknown, callback: () => unknown) => unknown} */
const runInStores = (bindings, message, callback) => {
  const rest = entries.call(bindings);
  /** @returns {unknown} */
  const next = () => {
    const binding = rest.next().value;
    return binding === undefined ? callback() : runInStore(binding[0], binding[1], message, next);
  };
  return next();
};

/** @type {(store: Store, value: unknown) => Disposable} */
const enterStore = (store, value) => {
  if (store.withScope !== undefined) return store.withScope(value);
  // Node's own storages had no scopes at first.
  const outer = store.getStore();
  store.enterWith(value);
  return { [Symbol.dispose]: () => store.enterWith(outer) };
};

/** Keeps stores entered until it is disposed of. */
class StoreScope {
  /** @type {Disposable[]} */
  #entered = [];

  /**
   * @param {Bindings | undefined} bindings
   * @param {unknown} message
   */
  constructor(bindings, message) {
    if (!hasAny(bindings)) return;
    try {
      for (const [store, transform] of entries.call(bindings)) {
        const value = valueFor(transform, message);
        if (value !== FAILED) this.#entered.push(enterStore(store, value));
      }
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  [Symbol.dispose]() {
    while (this.#entered.length > 0) this.#entered.pop()?.[Symbol.dispose]();
  }
}

module.exports = { hasAny, runInOnlyStore, runInStores, StoreScope };
