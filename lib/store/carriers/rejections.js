'use strict';
// Gives 'unhandledRejection' listeners the context of the code that rejected.

const native = require('../../native');
const { kAsyncId, kTriggerId } = require('../id-symbols');

/**
 * Node reads a rejected promise's trigger id just before it calls the listeners, provided that the
 * promise has an async id. Nothing else says when that is: a listener of ours would change exit codes.
 * @param {() => unknown} getContext
 * @param {(context: unknown, asyncId: number) => void} enter holds until microtasks have next run
 */
function carryIntoRejectionListeners(getContext, enter) {
  native.slot.onRejection((/** @type {any} */ promise) => {
    const context = getContext();
    let triggerId = promise[kTriggerId] ?? 0;
    if (promise[kAsyncId] === undefined) {
      Reflect.defineProperty(promise, kAsyncId, { value: 0, writable: true, configurable: true });
    }
    Reflect.defineProperty(promise, kTriggerId, {
      configurable: true,
      enumerable: false,
      get() {
        enter(context, promise[kAsyncId]);
        return triggerId;
      },
      set(id) {
        triggerId = id;
      },
    });
  });
}

module.exports = { carryIntoRejectionListeners };
