'use strict';

const builtin = require('../builtin').asyncHooks;
const { checkFunction, invalidThis } = require('../errors');
const { cellCarrier } = require('./slot');

/** @typedef {(this: unknown, ...args: any[]) => unknown} Invoke */

// Callers such as Express look at a function's `length`, and redefining it is what makes Node's
// bind() slow, so each usual length has a wrapper that is born with it.
/* eslint-disable no-unused-vars */
/** @type {((invoke: Invoke) => Invoke)[]} */
// prettier-ignore
const wrapperOfLength = [
  (invoke) => invoke,
  (invoke) => function bound(a) { return Reflect.apply(invoke, this, arguments); },
  (invoke) => function bound(a, b) { return Reflect.apply(invoke, this, arguments); },
  (invoke) => function bound(a, b, c) { return Reflect.apply(invoke, this, arguments); },
  (invoke) => function bound(a, b, c, d) { return Reflect.apply(invoke, this, arguments); },
];
/* eslint-enable no-unused-vars */

/** @type {(invoke: Invoke, length: number) => any} */
function wrap(invoke, length) {
  if (Number.isInteger(length) && length >= 0 && length < wrapperOfLength.length) {
    return wrapperOfLength[length](invoke);
  }
  return Object.defineProperty(invoke, 'length', { value: length });
}

/** Tells the hooks when a trigger id of 0 was asked for, and is not Node's word for a promise job. */
const construction = { isRoot: false };

/** Only Node's class can enter Node's execution stack, and doing so carries Node's storages too. */
class AsyncResource extends builtin.AsyncResource {
  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, options) {
    if (options === undefined || (options?.triggerAsyncId ?? options) !== 0) {
      super(type, options);
      return;
    }
    construction.isRoot = true;
    try {
      super(type, options);
    } finally {
      construction.isRoot = false;
    }
  }

  /**
   * @param {(...args: any[]) => any} fn
   * @param {unknown} [thisArg]
   * @param {unknown[]} args
   */
  runInAsyncScope(fn, thisArg, ...args) {
    const id = super.asyncId();
    // Node would end the process.
    if (typeof id !== 'number') throw invalidThis('AsyncResource');
    if (cellCarrier !== undefined) cellCarrier.guardEntry(id);
    return super.runInAsyncScope(fn, thisArg, ...args);
  }

  /**
   * @param {(...args: any[]) => any} fn
   * @param {unknown} [thisArg]
   * @returns {any}
   */
  bind(fn, thisArg) {
    checkFunction(fn, 'fn');
    const resource = this;
    /** @type {Invoke} */
    function bound(...args) {
      return resource.runInAsyncScope(fn, thisArg === undefined ? this : thisArg, ...args);
    }
    return wrap(bound, fn.length);
  }

  /**
   * @param {(...args: any[]) => any} fn
   * @param {string} [type]
   * @param {unknown} [thisArg]
   * @returns {any}
   */
  static bind(fn, type, thisArg) {
    checkFunction(fn, 'fn');
    return new AsyncResource(type || fn.name || 'bound-anonymous-fn').bind(fn, thisArg);
  }
}

if (cellCarrier !== undefined) {
  Object.defineProperty(AsyncResource.prototype, cellCarrier.kIsGuarded, { value: true });
}

// Resources that Node and other packages make are as much AsyncResources as ours.
Object.defineProperty(AsyncResource, Symbol.hasInstance, {
  /** @type {(this: Function, value: unknown) => boolean} */
  value(value) {
    const type = this === AsyncResource ? builtin.AsyncResource : this;
    return Function.prototype[Symbol.hasInstance].call(type, value);
  },
});

/** @returns {(fn: (...args: any[]) => any, ...args: any[]) => any} */
function snapshot() {
  const resource = new AsyncResource('bound-anonymous-fn');
  return (fn, ...args) => {
    checkFunction(fn, 'fn');
    return resource.runInAsyncScope(fn, undefined, ...args);
  };
}

module.exports = { AsyncResource, construction, snapshot };
