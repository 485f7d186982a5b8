'use strict';
// Carries the slot wherever Node and V8 do not: a resource is stamped with the context it was made
// in, and its callbacks run with that stamp in the slot. It treats contexts as opaque, so one
// carrier serves every copy of actx.

const { executionAsyncId, executionAsyncResource } = require('../builtin').asyncHooks;
const native = require('../native');
const { feed, promiseFeed, nodePromises } = require('./feed');
const { kAsyncId, kTriggerId } = require('./id-symbols');
const { getSlot, setSlot, cell } = require('./slot');

const kContext = Symbol('actx.context');
const kConnectionContext = Symbol('actx.connectionContext');
const PROMISE_JOB = -1;

/** The callbacks in progress, each with what the slot held before it. */
const scopes = {
  depth: 0,
  /** @type {number[]} */
  ids: [],
  /** @type {unknown[]} */
  outer: [],
};

let started = false;
let clearPending = false;
let requestsKeepContext = false;
let hasEnteredForGood = false;

/** @type {(id: number, context: unknown) => void} */
const enter = (id, context) => {
  const depth = scopes.depth;
  scopes.ids[depth] = id;
  scopes.outer[depth] = getSlot();
  scopes.depth = depth + 1;
  setSlot(context);
};

/** @param {number} id */
function leave(id) {
  const top = scopes.depth - 1;
  if (top < 0 || scopes.ids[top] !== id) return leaveOutOfOrder(id);
  setSlot(scopes.outer[top]);
  scopes.outer[top] = undefined;
  scopes.depth = top;
}

/**
 * A native callback that throws gets no `after`, and one that began before we did had no `before`.
 * @param {number} id
 */
function leaveOutOfOrder(id) {
  const open = scopes.ids.slice(0, scopes.depth);
  // Node's promise hooks may have taken over in the middle of a job.
  const index = open.includes(id) ? open.lastIndexOf(id) : open.lastIndexOf(PROMISE_JOB);
  if (index === -1) return setSlot(undefined);
  setSlot(scopes.outer[index]);
  scopes.outer.fill(undefined, index);
  scopes.depth = index;
}

/** @returns {any} */
const currentResource = executionAsyncResource;

/** @type {import('./feed').Listener} */
const resourceListener = {
  init(_id, _type, _triggerId, resource) {
    resource[kContext] = getSlot();
  },
  before(id) {
    enter(id, currentResource()[kContext]);
  },
  after(id) {
    if (hasEnteredForGood && requestsKeepContext) keepForRestOfMessage(currentResource());
    leave(id);
  },
};

/**
 * One parser reads every message on a connection. What a handler entered stays with the parser
 * until that handler's message is complete.
 * @param {any} parser
 */
function keepForRestOfMessage(parser) {
  if (parser.type !== 'HTTPINCOMINGMESSAGE') return;
  const message = parser.req?.res ?? parser.socket?.parser?.incoming;
  if (!(kConnectionContext in parser)) parser[kConnectionContext] = parser[kContext];
  parser[kContext] = message?.complete === false ? getSlot() : parser[kConnectionContext];
}

const promiseListener = {
  /** @param {any} promise has a job if it came from then() or an await, or is given a thenable */
  init(promise) {
    promise[kContext] = getSlot();
  },
  /** @param {any} promise */
  before(promise) {
    enter(PROMISE_JOB, promise[kContext]);
  },
  after() {
    leave(PROMISE_JOB);
  },
};

function listenToPromises() {
  promiseFeed.listen('store', nodePromises.inFeed ? undefined : promiseListener);
}

function clearSlot() {
  clearPending = false;
  if (scopes.depth === 0 && executionAsyncId() === 0) setSlot(undefined);
}

/** No `after` follows the main script or the other callbacks that have no resource. */
function clearAfterThisCallback() {
  if (scopes.depth > 0 || clearPending) return;
  clearPending = true;
  native.slot.afterMicrotasks(clearSlot);
}

/**
 * Node reads a rejected promise's trigger id just before it calls the 'unhandledRejection'
 * listeners, provided that the promise has an async id.
 * @param {any} promise
 */
function enterWhenReported(promise) {
  const context = getSlot();
  let triggerId = promise[kTriggerId] ?? 0;
  if (promise[kAsyncId] === undefined) {
    Reflect.defineProperty(promise, kAsyncId, { value: 0, writable: true, configurable: true });
  }
  Reflect.defineProperty(promise, kTriggerId, {
    configurable: true,
    enumerable: false,
    get() {
      setSlot(context);
      clearAfterThisCallback();
      return triggerId;
    },
    set(id) {
      triggerId = id;
    },
  });
}

/** Called before a storage's first entry. */
function start() {
  if (started) return;
  started = true;
  feed.listen('store', resourceListener);
  native.slot.onRejection(enterWhenReported);
  if (cell === undefined) return;
  nodePromises.onEnterFeed = listenToPromises;
  listenToPromises();
}

/** Called when the slot has been set with nothing to set it back. */
function enteredForGood() {
  hasEnteredForGood = true;
  clearAfterThisCallback();
}

/** Lets `enterWith` in an HTTP handler reach that message's later events, as Node 20 and 22 do. */
function keepContextForRequests() {
  requestsKeepContext = true;
}

module.exports = { start, enteredForGood, keepContextForRequests };
