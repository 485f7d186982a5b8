'use strict';
// Gives promises their async ids. They lie under Node's own symbols, so that Node's promise hooks,
// if a built-in hook switches them on, take over the same ids.

const { createHook } = require('../builtin').asyncHooks;
const { shared } = require('../shared');
const { kAsyncId, kTriggerId } = require('../store/id-symbols');
const { executionAsyncId } = require('./execution');

/** Node counts up from 1, and at a million resources a second would need nine years to get here. */
const FIRST_PROMISE_ID = 2 ** 48;
const last = shared('promiseIds.1', () => new Float64Array([FIRST_PROMISE_ID]));

/** @type {Set<number>} Ids that Node gave to promises whose `destroy` we deliver. */
const adopted = new Set();

/** @type {(promise: any, triggerId: number) => number} */
function assignId(promise, triggerId) {
  const id = ++last[0];
  promise[kAsyncId] = id;
  promise[kTriggerId] = triggerId;
  return id;
}

/**
 * A promise made before any hook was enabled gets its id when it is first seen.
 * @param {any} promise
 * @returns {number}
 */
function idOf(promise) {
  return promise[kAsyncId] || assignId(promise, executionAsyncId());
}

/** @type {(promise: any, parent: unknown) => number} */
function idOfNew(promise, parent) {
  const id = promise[kAsyncId];
  if (id === undefined) {
    return assignId(promise, parent === undefined ? executionAsyncId() : idOf(parent));
  }
  if (id < FIRST_PROMISE_ID) {
    adopted.add(id);
    runBeforeNode();
  }
  return id;
}

/** Enabling any built-in hook moves Node's promise hooks, which are on, to the end of V8's list. */
function runBeforeNode() {
  createHook({}).enable().disable();
}

/**
 * Whether a `destroy` from Node is for a promise, and so one that we deliver ourselves.
 * @param {number} id
 */
function isPromiseId(id) {
  return id >= FIRST_PROMISE_ID || (adopted.size > 0 && adopted.delete(id));
}

module.exports = { FIRST_PROMISE_ID, idOf, idOfNew, isPromiseId };
