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
  /** @type {WeakMap<object, { context: unknown, triggerId: number }>} */
  const unhandled = new WeakMap();

  const reportingTrigger = {
    configurable: true,
    enumerable: false,
    /** @this {any} */
    get() {
      const rejection = unhandled.get(this);
      if (rejection !== undefined && native.slot.isReportingRejection()) {
        enter(rejection.context, this[kAsyncId]);
      }
      return rejection?.triggerId;
    },
    /** @param {number} triggerId */
    set(triggerId) {
      Object.assign(unhandled.get(this) ?? {}, { triggerId });
    },
  };

  /** @param {any} promise */
  function onRejected(promise) {
    unhandled.set(promise, { context: getContext(), triggerId: promise[kTriggerId] ?? 0 });
    if (promise[kAsyncId] === undefined) {
      Reflect.defineProperty(promise, kAsyncId, { value: 0, writable: true, configurable: true });
    }
    Reflect.defineProperty(promise, kTriggerId, reportingTrigger);
  }

  /** @param {object} promise */
  function onHandled(promise) {
    const rejection = unhandled.get(promise);
    if (rejection === undefined) return;
    unhandled.delete(promise);
    Reflect.defineProperty(promise, kTriggerId, { value: rejection.triggerId, writable: true });
  }

  native.slot.onRejection(onRejected, onHandled);
}

module.exports = { carryIntoRejectionListeners };
