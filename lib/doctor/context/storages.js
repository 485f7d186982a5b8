'use strict';
// Wraps the storage's methods, to note who enters each store and to have reads examined. A *shadow*
// storage is entered along with each of the program's, and holds that note.

const { AsyncLocalStorage } = require('../../store/storage');
const { createMarks } = require('../marks');
const { visits, traffic, currentVisit, newVisit, nextMoment } = require('../requests');
const { examineRead } = require('./reads');
const { currentSite } = require('./sites');
const { followThenable } = require('./thenables');

/** @typedef {import('../requests').Request} Request */
/**
 * @typedef {object} Entry
 * @property {unknown} store
 * @property {Request | undefined} request that entered it
 * @property {number} moment
 * @property {boolean} isFirst whether that request had not entered this storage before
 * @property {import('../places').Place} [enterWith] the call, if that is how it was entered
 * @property {boolean} [isBorrowed] whether it was entered from outside its request's own context
 */

const { prototype } = AsyncLocalStorage;
const original = /** @type {AsyncLocalStorage} */ (
  Object.create(null, Object.getOwnPropertyDescriptors(prototype))
);

/** @type {WeakMap<object, AsyncLocalStorage>} */
const shadows = new WeakMap();
// Whose first store an object is, unless requests share it.
/** @type {import('../marks').Marks<Request | undefined>} */
const owners = createMarks();

/**
 * Keeps one of the doctor's own storages from being watched.
 * @param {AsyncLocalStorage} storage
 */
function exempt(storage) {
  const { getStore, run, enterWith, withScope, disable } = original;
  return Object.assign(storage, { getStore, run, enterWith, withScope, disable });
}

/** @param {object} storage */
function shadowOf(storage) {
  if (!shadows.has(storage)) shadows.set(storage, exempt(new AsyncLocalStorage()));
  return /** @type {AsyncLocalStorage} */ (shadows.get(storage));
}

/** @type {(storage: object, store: any, request: Request | undefined) => Entry} */
function newEntry(storage, store, request) {
  const isFirst = request !== undefined && store !== undefined && !request.entered.has(storage);
  if (store !== undefined) request?.noteStore(storage, store);
  if (isFirst && Object(store) === store)
    owners.set(store, owners.has(store) ? undefined : request);
  return { store, request, moment: nextMoment(), isFirst };
}

/** @type {(storage: object, store: any) => Request | undefined} One whose store is put back. */
function requestRestoredBy(storage, store) {
  const owner = owners.get(store);
  const current = currentVisit()?.request;
  return owner !== current && current?.entered.has(storage) !== false ? owner : undefined;
}

/** @type {(storage: object, store: unknown, method: Function) => { dispose(): void }[]} */
function enterForGood(storage, store, method) {
  const current = currentVisit()?.request;
  const site = traffic.open.size > 0 ? currentSite(method, current === undefined) : undefined;
  const request = site?.look(!current, current)?.request ?? requestRestoredBy(storage, store);
  const isBorrowed = request !== undefined && request !== current;
  if (site && isBorrowed) site.isFaulty = true;
  const entry = {
    ...newEntry(storage, store, request ?? current),
    enterWith: site?.place,
    isBorrowed,
  };
  const scope = shadowOf(storage).withScope(entry);
  return isBorrowed ? [visits.withScope(newVisit(request)), scope] : [scope];
}

/** @type {ThisType<AsyncLocalStorage> & Record<string, (...args: any[]) => unknown>} */
const watched = {
  getStore() {
    const store = original.getStore.call(this);
    const shadow = shadows.get(this);
    if (shadow) examineRead(this, /** @type {Entry} */ (shadow.getStore()), watched.getStore);
    return store;
  },

  run(store, callback, ...args) {
    const restored = requestRestoredBy(this, store);
    const request = restored ?? currentVisit()?.request;
    const entry = newEntry(this, store, request);
    const shadow = shadowOf(this);
    const run = () => shadow.run(entry, () => original.run.call(this, store, callback, ...args));
    const result = restored ? visits.run(newVisit(restored), run) : run();
    followThenable(result, this, entry, watched.run);
    return result;
  },

  enterWith(store) {
    original.enterWith.call(this, store);
    enterForGood(this, store, watched.enterWith);
  },

  withScope(store) {
    const scope = original.withScope.call(this, store);
    const own = enterForGood(this, store, watched.withScope);
    const { dispose } = scope;
    return Object.defineProperty(scope, 'dispose', {
      value() {
        for (const each of own) each.dispose();
        dispose.call(scope);
      },
    });
  },

  disable() {
    original.disable.call(this);
    shadows.get(this)?.disable();
    shadows.delete(this);
  },
};

/** @param {AsyncLocalStorage[]} own the doctor's storages */
function watchStorages(own) {
  own.forEach(exempt);
  for (const [name, value] of Object.entries(watched)) {
    Object.defineProperty(prototype, name, { value });
  }
}

module.exports = { watchStorages };
