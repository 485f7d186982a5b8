'use strict';
// Connects the enabled hooks to the two feeds, asking each for no more than the hooks need.

const { isPromise } = require('node:util').types;
const nodeResource = require('../builtin').asyncHooks.executionAsyncResource;
const native = require('../native');
const { feed, promiseFeed, nodePromises } = require('../store/feed');
const { kTriggerId } = require('../store/id-symbols');
const emit = require('./emit');
const { enterJob, leaveJob, isInJob, correctTrigger } = require('./execution');
const { kInit, kBefore, kAfter, kDestroy, kPromiseResolve, kTracksPromises } = require('./hook');
const { idOf, idOfNew, isPromiseId } = require('./promise-ids');

const { delivery, emitInit, emitBefore, emitAfter, emitDestroy, emitPromiseResolve } = emit;

/** @typedef {import('./hook').AsyncHook} AsyncHook */

/** @param {AsyncHook[]} hooks */
function byEvent(hooks) {
  return {
    init: hooks.filter((hook) => hook[kInit]),
    before: hooks.filter((hook) => hook[kBefore]),
    after: hooks.filter((hook) => hook[kAfter]),
    destroy: hooks.filter((hook) => hook[kDestroy]),
    promiseResolve: hooks.filter((hook) => hook[kPromiseResolve]),
  };
}

/** @type {Set<AsyncHook>} */
const enabled = new Set();
const forResources = byEvent([]);
const forPromises = byEvent([]);
const state = {
  tracksPromises: false,
  /** @type {object | undefined} The promise whose `promiseResolve` is being delivered. */
  settling: undefined,
};

/** @type {(promise: object, id: number) => void} */
const watchPromise = native.destroy.start(deliverCollected);

const isJobFromNode = () => nodePromises.inFeed && isPromise(nodeResource());

/** @type {Required<Omit<import('./hook').Callbacks, 'promiseResolve'>>} */
const onResource = {
  init(id, type, triggerId, resource) {
    if (nodePromises.inFeed && type === 'PROMISE' && isPromise(resource)) return;
    // A timer that is refreshed after it has fired comes again, perhaps with a trigger of ours.
    if (type === 'Timeout' && kTriggerId in resource) Reflect.set(resource, kTriggerId, triggerId);
    emitInit(forResources.init, id, type, correctTrigger(resource, triggerId), resource);
  },
  before(id) {
    if (!isJobFromNode()) emitBefore(forResources.before, id);
  },
  after(id) {
    if (!isJobFromNode()) emitAfter(forResources.after, id);
  },
  destroy(id) {
    if (!isPromiseId(id)) emitDestroy(forResources.destroy, id);
  },
};

// V8 would report an exception here as uncaught. What hooks throw is dealt with before it gets this
// far, which leaves a full stack or a frozen promise; the event is then left out.
const onPromise = {
  /** @type {(promise: any, parent: unknown) => void} */
  init(promise, parent) {
    try {
      const id = idOfNew(promise, parent);
      emitInit(forPromises.init, id, 'PROMISE', promise[kTriggerId], promise);
      if (forPromises.destroy.length > 0) watchPromise(promise, id);
    } catch {
      // See above.
    }
  },
  /** @param {object} promise */
  before(promise) {
    const id = idOf(promise);
    enterJob(promise, id);
    emitBefore(forPromises.before, id);
  },
  /** @param {object} promise */
  after(promise) {
    emitAfter(forPromises.after, idOf(promise));
    leaveJob(promise);
    if (!state.tracksPromises && !isInJob()) promiseFeed.listen('hooks', undefined);
  },
  /** @param {object} promise */
  settled(promise) {
    try {
      state.settling = promise;
      emitPromiseResolve(forPromises.promiseResolve, idOf(promise));
    } catch {
      // See above.
    } finally {
      state.settling = undefined;
    }
  },
};

function deliverCollected() {
  const ids = new Float64Array(native.destroy.take());
  for (let i = 0; i < ids.length; i++) emitDestroy(forPromises.destroy, ids[i]);
}

function listenToResources() {
  /** @param {keyof typeof onResource} event */
  const ifWanted = (event) => (forResources[event].length > 0 ? onResource[event] : undefined);
  const listener = {
    // A resource made inside a promise job needs its trigger corrected.
    init: state.tracksPromises ? onResource.init : ifWanted('init'),
    before: ifWanted('before'),
    after: ifWanted('after'),
    destroy: ifWanted('destroy'),
  };
  feed.listen('hooks', enabled.size > 0 ? listener : undefined);
}

function listenToPromises() {
  const { init, destroy, promiseResolve } = forPromises;
  const listener = {
    init: init.length + destroy.length > 0 ? onPromise.init : undefined,
    before: onPromise.before,
    after: onPromise.after,
    settled: promiseResolve.length > 0 ? onPromise.settled : undefined,
  };
  // The job in progress keeps its ids to its end, and its `after` disconnects.
  promiseFeed.listen('hooks', state.tracksPromises || isInJob() ? listener : undefined);

  process.off('beforeExit', deliverCollected);
  if (destroy.length === 0) return;
  process.prependListener('beforeExit', deliverCollected);
}

function reconnect() {
  if (delivery.depth > 0) {
    delivery.whenDone = reconnect;
    return;
  }
  const hooks = [...enabled];
  const trackers = hooks.filter((hook) => hook[kTracksPromises]);
  Object.assign(forResources, byEvent(hooks));
  Object.assign(forPromises, byEvent(trackers));
  state.tracksPromises = trackers.length > 0;
  listenToResources();
  listenToPromises();
}

/** @param {AsyncHook} hook */
function add(hook) {
  if (enabled.has(hook)) return;
  enabled.add(hook);
  reconnect();
}

/** @param {AsyncHook} hook */
function remove(hook) {
  if (enabled.delete(hook)) reconnect();
}

module.exports = { add, remove, state };
