'use strict';
// The slot and carrier for Node 20, where V8's slot skips thenables and leaks between microtasks.
// It is also the fallback for a Node that uses V8's slot in a way that we cannot share.
//
// Resources and promises are stamped with the context they are made in. The slot is a *cell* that is
// good for one async id, and is filled from the running resource's stamp when the id has changed.
// So most programs need no `before` or `after` from the feed, which cost more than all else here.

const builtin = require('../../builtin').asyncHooks;
const { checkStackRoom } = require('../../errors');
const native = require('../../native');

const { executionAsyncId } = builtin;
/** @type {() => any} */
const runningResource = builtin.executionAsyncResource;

/** @typedef {{ addTo(context: any, value: unknown): unknown }} Key */
/** @typedef {{ id: number, context: unknown, stamp: unknown, outer?: Suspended }} Suspended */

const NONE = -0.5;
const SETTLED = null;
/** A stamp that no context equals, so that the cell counts as changed. */
const CHANGED = {};
const kContext = Symbol('actx.context');
/** Marks the resources that call guardEntry(). */
const kIsGuarded = Symbol('actx.isGuarded');

const cell = {
  id: NONE,
  /** @type {any} src/store/records.c reads this by name. */
  context: undefined,
  /** @type {unknown} What `context` began as. While they agree, the cell is cheap to forget. */
  stamp: undefined,
  /** @type {Key | null} With `value`, an entry that is not in `context` until that is captured. */
  key: null,
  /** @type {unknown} */
  value: undefined,
  /** Counts the times that the slot was set with nothing to set it back. */
  entries: 0,
  /** @type {Suspended | undefined} The nearest outer callback whose cell must be kept. */
  suspended: undefined,
};

/** @type {unknown[]} What the slot held before each promise job in progress. */
const outsideJobs = [];
const flags = { started: false, followsCallbacks: false, clearPending: false };
/** @type {{ context: unknown } | undefined} A queueMicrotask() callback that has just thrown. */
let failedMicrotask;

/** @type {(id: number, context: unknown, stamp: unknown) => void} */
function fill(id, context, stamp) {
  cell.id = id;
  cell.context = context;
  cell.stamp = stamp;
}

function unpark() {
  cell.context = /** @type {Key} */ (cell.key).addTo(cell.context, cell.value);
  cell.key = null;
  cell.value = undefined;
}

/**
 * @param {number} id of a callback that has just begun
 * @param {boolean} isBefore whether an `after` will follow
 */
function begin(id, isBefore) {
  if (cell.key !== null) unpark();
  // An interrupt can read the cell but not refresh it, so `after` must find even an unchanged one.
  if (cell.context !== cell.stamp || (isBefore && cell.context !== undefined)) {
    cell.suspended = {
      id: cell.id,
      context: cell.context,
      stamp: cell.stamp,
      outer: cell.suspended,
    };
  }
  const stamp = runningResource()[kContext] ?? undefined;
  fill(id, stamp, stamp);
}

/** @param {number} id */
function findSuspended(id) {
  let suspended = cell.suspended;
  while (suspended !== undefined && suspended.id !== id) suspended = suspended.outer;
  return suspended;
}

/** @param {Suspended} suspended */
function resume({ id, context, stamp, outer }) {
  fill(id, context, stamp);
  cell.suspended = outer;
}

/** @param {number} id of the callback that is running, which is not the cell's */
function switchTo(id) {
  const suspended = findSuspended(id);
  if (suspended === undefined) begin(id, false);
  else resume(suspended);
}

/** Call before using the cell's fields. */
function refresh() {
  const id = executionAsyncId();
  if (id !== cell.id) switchTo(id);
}

function getSlot() {
  refresh();
  if (cell.key !== null) unpark();
  return cell.context;
}

/** @param {unknown} context replaces what getSlot() has just returned */
function setSlot(context) {
  cell.context = context;
}

/** @type {(resource: any) => unknown} */
const stampOf = (resource) => resource[kContext];
/** @type {(resource: any, context: unknown) => void} */
const stamp = (resource, context) => void (resource[kContext] = context);

/** @type {(id: number, type: string, triggerId: number, resource: any) => void} */
function init(_id, type, _triggerId, resource) {
  resource[kContext] = getSlot();
  // Only these can be entered from inside themselves, which the id would not show.
  if (type !== 'TickObject' && type !== 'PROMISE' && resource instanceof builtin.AsyncResource) {
    if (type === 'Microtask') resource.runInAsyncScope = /** @type {any} */ (runMicrotask);
    else if (!(kIsGuarded in resource)) followCallbacks();
  }
}

/**
 * Call before entering a resource. Only one that is entered from inside itself, with a changed cell,
 * needs the feed's `before` and `after`.
 * @param {number} id
 */
function guardEntry(id) {
  if (flags.followsCallbacks) return;
  const isChanged = id === cell.id && (cell.key !== null || cell.context !== cell.stamp);
  if (isChanged || findSuspended(id) !== undefined) followCallbacks();
}

/** From now on, the cell is set and cleared around every callback. */
function followCallbacks() {
  if (flags.followsCallbacks) return;
  checkStackRoom();
  flags.followsCallbacks = true;
  const { requests, keepForRestOfMessage } = require('./http-parser');
  require('../feed').feed.listen('store', {
    init,
    before(id) {
      begin(id, true);
      // If this callback is also running further out, make sure that the two are told apart.
      if (findSuspended(id) !== undefined) cell.stamp = CHANGED;
    },
    after(id) {
      // Node's promise hooks, switched on inside a job, end a callback that they never began.
      if (id !== executionAsyncId()) return;
      const context = getSlot();
      if (cell.entries > 0 && requests.keepContext) keepForRestOfMessage(context, stampOf, stamp);
      if (cell.suspended === undefined) fill(NONE, undefined, undefined);
      else resume(cell.suspended);
    },
  });
}

function clearCell() {
  flags.clearPending = false;
  failedMicrotask = undefined;
  if (executionAsyncId() !== 0) return;
  cell.suspended = undefined;
  outsideJobs.length = 0;
  fill(NONE, undefined, undefined);
}

/** No `after` follows the main script, or the other callbacks that have no resource. */
function clearAfterThisCallback() {
  if (flags.clearPending) return;
  native.slot.afterMicrotasks(clearCell);
  flags.clearPending = true;
}

/** @param {unknown} context replaces what getSlot() has just returned */
function enterForGood(context) {
  followCallbacks();
  clearAfterThisCallback();
  cell.entries++;
  cell.context = context;
}

/** @type {(this: any, fn: Function, thisArg?: unknown, ...args: unknown[]) => unknown} */
function runMicrotask(fn, thisArg, ...args) {
  guardEntry(this.asyncId());
  return builtin.AsyncResource.prototype.runInAsyncScope.call(
    this,
    callMicrotask,
    thisArg,
    fn,
    args,
  );
}

/**
 * Node leaves a microtask's scope before it reports what the microtask threw.
 * @type {(this: unknown, fn: Function, args: unknown[]) => unknown}
 */
function callMicrotask(fn, args) {
  // Catching the error would move the place that Node prints for it.
  let hasThrown = true;
  try {
    const result = Reflect.apply(fn, this, args);
    hasThrown = false;
    return result;
  } finally {
    if (hasThrown) noteFailedMicrotask();
  }
}

function noteFailedMicrotask() {
  failedMicrotask = { context: getSlot() };
  if (!process.listeners('uncaughtExceptionMonitor').includes(reenterMicrotask)) {
    process.prependListener('uncaughtExceptionMonitor', reenterMicrotask);
  }
  clearAfterThisCallback();
}

/** @type {(error: unknown, origin: string) => void} */
function reenterMicrotask(_error, origin) {
  if (failedMicrotask === undefined || origin !== 'uncaughtException') return;
  if (executionAsyncId() === 0) fill(0, failedMicrotask.context, undefined);
  failedMicrotask = undefined;
}

const promiseListener = {
  /** @param {any} promise has a job if it came from then() or an await, or is given a thenable */
  init(promise) {
    promise[kContext] = getSlot();
  },
  /** @param {any} promise */
  before(promise) {
    outsideJobs.push(getSlot());
    cell.context = promise[kContext] ?? undefined;
  },
  /** @param {any} promise has another job to come if this one gave it a thenable */
  after(promise) {
    refresh();
    if (cell.entries > 0 && promise[kContext] !== SETTLED)
      Reflect.set(promise, kContext, getSlot());
    cell.context = outsideJobs.pop();
  },
  /** @param {any} promise may be cached for good, and must not keep its request alive */
  settled(promise) {
    try {
      promise[kContext] = SETTLED;
    } catch {
      // It is frozen.
    }
  },
};

function startCarrying() {
  if (flags.started) return;
  checkStackRoom();
  flags.started = true;
  const { feed, promiseFeed, nodePromises } = require('../feed');
  if (!flags.followsCallbacks) feed.listen('store', { init });
  if (!nodePromises.inFeed) promiseFeed.listen('store', promiseListener);
  nodePromises.onEnterFeed = () => {
    promiseFeed.listen('store', undefined);
    clearAfterThisCallback();
  };
  require('./rejections').carryIntoRejectionListeners(getSlot, (context, id) => {
    // Node is about to enter this id, which may have a stamp of its own.
    fill(id, context, undefined);
    clearAfterThisCallback();
  });
}

module.exports = {
  cell,
  refresh,
  getSlot,
  setSlot,
  startCarrying,
  enterForGood,
  followCallbacks,
  guardEntry,
  kIsGuarded,
};
