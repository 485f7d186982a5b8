'use strict';

const { checkBoolean, invalidThis, invalidType, invalidValue, withCode } = require('../errors');

const EVENTS = /** @type {const} */ (['init', 'before', 'after', 'destroy', 'promiseResolve']);

// Callbacks are kept on the hook under these, so that calling one has the hook as `this`.
const kInit = Symbol('init');
const kBefore = Symbol('before');
const kAfter = Symbol('after');
const kDestroy = Symbol('destroy');
const kPromiseResolve = Symbol('promiseResolve');
const kTracksPromises = Symbol('trackPromises');

/**
 * @typedef {object} Callbacks
 * @property {(id: number, type: string, triggerId: number, resource: object) => void} [init]
 * @property {(id: number) => void} [before]
 * @property {(id: number) => void} [after]
 * @property {(id: number) => void} [destroy]
 * @property {(id: number) => void} [promiseResolve]
 */

class AsyncHook {
  /** @param {Callbacks & { trackPromises?: boolean, ignoreOwn?: boolean }} options */
  constructor(options) {
    if (options == null) throw invalidType('options', 'an object', options);
    const { init, before, after, destroy, promiseResolve } = options;
    const { trackPromises = true, ignoreOwn = false } = options;
    /** @type {Callbacks} */
    let callbacks = { init, before, after, destroy, promiseResolve };
    for (const event of EVENTS) {
      if (callbacks[event] === undefined || typeof callbacks[event] === 'function') continue;
      throw withCode(new TypeError(`hook.${event} must be a function`), 'ERR_ASYNC_CALLBACK');
    }
    checkBoolean(trackPromises, 'trackPromises');
    checkBoolean(ignoreOwn, 'ignoreOwn');
    if (!trackPromises && promiseResolve) {
      throw invalidValue('trackPromises', 'must be true to use promiseResolve', trackPromises);
    }
    if (ignoreOwn) callbacks = require('./ignore-own').ignoringOwnWork(callbacks);

    this[kInit] = callbacks.init;
    this[kBefore] = callbacks.before;
    this[kAfter] = callbacks.after;
    this[kDestroy] = callbacks.destroy;
    this[kPromiseResolve] = callbacks.promiseResolve;
    this[kTracksPromises] = trackPromises;
  }

  enable() {
    require('./dispatch').add(checked(this));
    return this;
  }

  disable() {
    require('./dispatch').remove(checked(this));
    return this;
  }
}

/** @param {unknown} receiver */
function checked(receiver) {
  if (receiver instanceof AsyncHook) return receiver;
  throw invalidThis('AsyncHook');
}

/** @param {ConstructorParameters<typeof AsyncHook>[0]} options */
function createHook(options) {
  return new AsyncHook(options);
}

module.exports = {
  AsyncHook,
  createHook,
  kInit,
  kBefore,
  kAfter,
  kDestroy,
  kPromiseResolve,
  kTracksPromises,
};
