'use strict';
// A lazy thenable, such as a query builder, starts its work when `then` is called. If run() returns
// one, that call comes after run() has left the store.

const { isPromise, isProxy } = require('node:util').types;
const { AsyncLocalStorage } = require('../../store/storage');
const { report } = require('../outbox');
const { currentSite } = require('./sites');

/** @typedef {import('./storages').Entry} Entry */
/** @typedef {{ storage: object, entry: Entry, run: import('../places').Place | undefined }} Origin */

/** Holds the run() that returned the thenable whose work is in progress. */
const origins = new AsyncLocalStorage();
/** @type {WeakSet<Function>} */
const wrappers = new WeakSet();

/** @param {object} object is searched without running a getter or a trap */
function thenOf(object) {
  for (let each = object; each !== null && !isProxy(each); each = Object.getPrototypeOf(each)) {
    const found = Object.getOwnPropertyDescriptor(each, 'then');
    if (found) return found.value;
  }
  return undefined;
}

/** @type {(result: unknown, storage: object, entry: Entry, method: Function) => void} */
function followThenable(result, storage, entry, method) {
  if (entry.store === undefined) return;
  if (isPromise(result) && Object.getPrototypeOf(result) === Promise.prototype) return;
  const first = entry.isFirst ? entry.request?.entered.get(storage) : undefined;
  if (first) first.run = currentSite(method, false)?.place;
  if (typeof result !== 'object' || result === null) return;
  const then = thenOf(result);
  if (typeof then !== 'function' || then === Promise.prototype.then || wrappers.has(then)) return;
  const run = currentSite(method, false)?.place;
  if (run === undefined) return;

  /** @type {(this: unknown, ...callbacks: unknown[]) => unknown} */
  function value(...callbacks) {
    // What the caller does with the result is no part of the thenable's work.
    const outside = callbacks.map((callback) =>
      typeof callback === 'function'
        ? (/** @type {unknown[]} */ ...args) => origins.exit(() => callback(...args))
        : callback,
    );
    return origins.run({ storage, entry, run }, () => then.apply(this, outside));
  }
  wrappers.add(value);
  const own = Object.hasOwn(result, 'then');
  Reflect.defineProperty(
    result,
    'then',
    own ? { value } : { value, writable: true, configurable: true },
  );
}

/**
 * @param {object} storage
 * @param {Entry | undefined} entry what a read found
 * @param {Function} method
 * @returns {boolean} whether the read missed the store that a thenable was made under
 */
function examineInThenable(storage, entry, method) {
  const origin = /** @type {Origin | undefined} */ (origins.getStore());
  if (origin?.storage !== storage) return false;
  if (entry && (entry.moment >= origin.entry.moment || entry.store === origin.entry.store)) {
    return false;
  }
  const { stack } = currentSite(method, true) ?? {};
  const request = origin.entry.request?.label;
  if (stack)
    report({ kind: 'lost', cause: 'thenable', request, stack, lines: { run: origin.run } });
  return true;
}

/**
 * A thenable can also leave run() in a variable. That shows when its `then` finds no store, in a
 * request whose run() was over at once.
 * @param {import('./verdict').Read} read
 */
function examineAwaited({ storage, entry, visit, site }) {
  const run = visit?.request.entered.get(storage)?.run;
  if (run === undefined || entry !== undefined || !site.isInThen) return false;
  const request = visit?.request.label;
  report({ kind: 'lost', cause: 'thenable', request, stack: site.stack, lines: { run } });
  return true;
}

module.exports = { origins, followThenable, examineInThenable, examineAwaited };
