'use strict';
// The `ignoreOwn` option. Work counts as the hooks' own if one of their callbacks started it, or
// other such work did. All these hooks share it, or two that log would feed each other for ever.

const { state } = require('./dispatch');
const { executionAsyncResource } = require('./execution');

/** @typedef {import('./hook').Callbacks} Callbacks */

/** @type {WeakSet<object>} */
const ownResources = new WeakSet();
let callbackDepth = 0;

const isInOwnWork = () => callbackDepth > 0 || ownResources.has(executionAsyncResource());

/**
 * @param {((...args: any[]) => void) | undefined} callback
 * @param {(...args: any[]) => boolean} isOwn takes the callback's arguments
 * @returns {(this: unknown, ...args: any[]) => void}
 */
function unless(callback, isOwn) {
  return function (...args) {
    if (isOwn(...args) || callback === undefined) return;
    callbackDepth++;
    try {
      callback.apply(this, args);
    } finally {
      callbackDepth--;
    }
  };
}

/**
 * @param {Callbacks} callbacks
 * @returns {Callbacks}
 */
function ignoringOwnWork({ init, before, after, destroy, promiseResolve }) {
  /** @type {Set<number>} `destroy` comes with an id alone. */
  const ownIds = new Set();
  return {
    init: unless(init, (id, _type, _triggerId, resource) => {
      if (!isInOwnWork()) {
        // A timer that is refreshed gets a new id on the same object.
        ownResources.delete(resource);
        return false;
      }
      ownResources.add(resource);
      if (destroy) ownIds.add(id);
      return true;
    }),
    before: before && unless(before, isInOwnWork),
    after: after && unless(after, isInOwnWork),
    destroy: destroy && unless(destroy, (id) => ownIds.delete(id)),
    promiseResolve:
      promiseResolve &&
      unless(promiseResolve, () => callbackDepth > 0 || ownResources.has(Object(state.settling))),
  };
}

module.exports = { ignoringOwnWork };
