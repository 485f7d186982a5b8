'use strict';

const { invalidType } = require('../errors');
const { AsyncResource } = require('./resource');

/**
 * @typedef {import('node:events').EventEmitter} EventEmitter
 * @typedef {string | symbol} Type
 * @typedef {((...args: any[]) => unknown) & { listener?: Function, [kWrapped]?: Function }} Listener
 * @typedef {(this: unknown, type: Type, listener: Listener, ...rest: unknown[]) => unknown} Method
 */

// Shared by every copy of actx.
const kBound = Symbol.for('actx.boundEmitter');
const kWrapped = Symbol.for('actx.wrappedListener');

// `once` and `prependOnceListener` go through these.
const ADDERS = /** @type {const} */ (['on', 'addListener', 'prependListener']);
const REMOVERS = /** @type {const} */ (['off', 'removeListener']);

/**
 * @param {Listener} listener
 * @returns {Listener}
 */
function inThisContext(listener) {
  const wrapper = new AsyncResource('actx.listener').bind(listener);
  // An emitter shows this in place of the wrapper, in `listeners()` and in its own events.
  wrapper.listener = listener.listener ?? listener;
  wrapper[kWrapped] = listener;
  return wrapper;
}

/** The wrappers that one emitter holds. Its own list will not do, as a tracer may wrap them again. */
class Wrappers {
  /** @type {Map<Type, Listener[]>} */
  #byType = new Map();

  /** @type {(type: Type, wrapper: Listener, isFirst: boolean) => void} */
  add(type, wrapper, isFirst) {
    const list = this.#byType.get(type);
    if (list === undefined) this.#byType.set(type, [wrapper]);
    else if (isFirst) list.unshift(wrapper);
    else list.push(wrapper);
  }

  /** @type {(type: Type, listener: Listener) => Listener | undefined} */
  take(type, listener) {
    const list = this.#byType.get(type) ?? [];
    const index = list.findLastIndex(
      (wrapper) =>
        wrapper === listener || wrapper[kWrapped] === listener || wrapper.listener === listener,
    );
    if (index === -1) return undefined;
    if (list.length === 1) this.#byType.delete(type);
    return list.splice(index, 1)[0];
  }

  /** @param {Type[]} types one, or none for all */
  clear(types) {
    if (types.length === 0) this.#byType.clear();
    else this.#byType.delete(types[0]);
  }
}

/** @type {(emitter: object, key: Type, value: unknown) => void} */
function define(emitter, key, value) {
  Object.defineProperty(emitter, key, { value, writable: true, configurable: true });
}

/** @type {(emitter: EventEmitter, name: (typeof ADDERS)[number], wrappers: Wrappers) => void} */
function bindAdder(emitter, name, wrappers) {
  const add = /** @type {Method} */ (emitter[name]);
  /** @type {Method} */
  function addInContext(type, listener, ...rest) {
    if (typeof listener !== 'function') return add.call(this, type, listener, ...rest);
    const wrapper = kWrapped in listener ? listener : inThisContext(listener);
    const before = ADDERS.map((adder) => emitter[adder]);
    // First, since adding a listener may call it.
    if (wrapper !== listener) wrappers.add(type, wrapper, name === 'prependListener');
    try {
      return add.call(this, type, wrapper, ...rest);
    } catch (error) {
      wrappers.take(type, wrapper);
      throw error;
    } finally {
      // An HTTP server's socket resets these methods after an upgrade.
      ADDERS.forEach((adder, i) => {
        if (emitter[adder] !== before[i]) bindAdder(emitter, adder, wrappers);
      });
    }
  }
  if (typeof add === 'function') define(emitter, name, addInContext);
}

/** @type {(emitter: EventEmitter, name: (typeof REMOVERS)[number], wrappers: Wrappers) => void} */
function bindRemover(emitter, name, wrappers) {
  const remove = /** @type {Method} */ (emitter[name]);
  /** @type {Method} */
  function removeWrapper(type, listener, ...rest) {
    const wrapper = wrappers.take(type, listener);
    // Where the emitter can find it alone, let its 'removeListener' event name the caller's function.
    const isKnown = wrapper === undefined || emitter.listeners(type).includes(listener);
    return remove.call(this, type, isKnown ? listener : wrapper, ...rest);
  }
  if (typeof remove === 'function') define(emitter, name, removeWrapper);
}

/**
 * Makes each listener added from now on run in the context where it was added.
 * @template {EventEmitter} E
 * @param {E} emitter
 */
function bindEmitter(emitter) {
  const required = /** @type {const} */ ([
    'on',
    'removeListener',
    'removeAllListeners',
    'listeners',
  ]);
  if (!required.every((name) => typeof emitter?.[name] === 'function')) {
    throw invalidType('emitter', 'an EventEmitter', emitter);
  }
  if (Object.hasOwn(emitter, kBound)) return emitter;
  define(emitter, kBound, true);

  const wrappers = new Wrappers();
  for (const name of ADDERS) bindAdder(emitter, name, wrappers);
  for (const name of REMOVERS) bindRemover(emitter, name, wrappers);
  const { removeAllListeners } = emitter;
  define(emitter, 'removeAllListeners', (/** @type {Type[]} */ ...types) => {
    const result = Reflect.apply(removeAllListeners, emitter, types);
    wrappers.clear(types);
    return result;
  });
  return emitter;
}

module.exports = { bindEmitter };
