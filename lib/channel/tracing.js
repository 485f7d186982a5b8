'use strict';

const { checkFunction } = require('../errors');
const { runBetween } = require('./bounded');
const { channelFor, subscribeAll, unsubscribeAll } = require('./group');
const { hasAny } = require('./stores');

/**
 * @typedef {{ result?: unknown, error?: unknown }} Context
 * @typedef {(result: any, context: Context, fn: Function) => unknown} Finish
 *   gives the traced call's result to its caller. A closure here costs a sixth of tracePromise().
 * @typedef {(context: Context, finish: Finish, fn: Function, thisArg: unknown,
 *   ...args: unknown[]) => unknown} Traced
 */

const EVENTS = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

/** @type {(channel: import('./channel').Channel, message: unknown) => void} */
const publishOn = (channel, message) => channel.publish(message);

/** @type {Finish} */
const noteResult = (result, context) => (context.result = result);
/** @type {Finish} */
const passOn = (result) => result;

/** @param {Function} fn */
function warnOfNonThenable(fn) {
  const name = fn.name || '<anonymous>';
  process.emitWarning(`tracePromise() got a non-thenable from the function '${name}'`);
}

class TracingChannel {
  /** @param {unknown} nameOrChannels */
  constructor(nameOrChannels) {
    this.start = channelFor(nameOrChannels, 'start');
    this.end = channelFor(nameOrChannels, 'end');
    this.asyncStart = channelFor(nameOrChannels, 'asyncStart');
    this.asyncEnd = channelFor(nameOrChannels, 'asyncEnd');
    this.error = channelFor(nameOrChannels, 'error');
  }

  get hasSubscribers() {
    return (
      this.start.hasSubscribers ||
      this.end.hasSubscribers ||
      this.asyncStart.hasSubscribers ||
      this.asyncEnd.hasSubscribers ||
      this.error.hasSubscribers
    );
  }

  /** @param {import('./group').Handlers} handlers */
  subscribe(handlers) {
    subscribeAll(this, EVENTS, handlers);
  }

  /** @param {import('./group').Handlers} handlers */
  unsubscribe(handlers) {
    return unsubscribeAll(this, EVENTS, handlers);
  }

  /**
   * @param {Function} fn
   * @param {Context} [context]
   * @param {unknown} [thisArg]
   * @param {unknown[]} args
   */
  traceSync(fn, context = {}, thisArg, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, thisArg, args);
    return this.#trace(context, noteResult, fn, thisArg, ...args);
  }

  /**
   * @param {Function} fn
   * @param {Context} [context]
   * @param {unknown} [thisArg]
   * @param {unknown[]} args
   */
  tracePromise(fn, context = {}, thisArg, ...args) {
    if (this.hasSubscribers) return this.#trace(context, this.#follow, fn, thisArg, ...args);
    const result = Reflect.apply(fn, thisArg, args);
    if (typeof result?.then !== 'function') warnOfNonThenable(fn);
    return result;
  }

  /**
   * @param {Function} fn
   * @param {number} [position]
   * @param {Context} [context]
   * @param {unknown} [thisArg]
   * @param {any[]} args
   */
  traceCallback(fn, position = -1, context = {}, thisArg, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, thisArg, args);
    const offset = Math.trunc(position) || 0;
    const index = offset < 0 ? args.length + offset : offset;
    checkFunction(args[index], 'callback');
    args[index] = this.#wrap(args[index], context);
    // Spreading an array that has been changed is slow.
    return this.#trace(context, passOn, Reflect.apply, undefined, fn, thisArg, args);
  }

  /** @type {Traced} */
  #trace(context, finish, fn, thisArg, ...args) {
    if (hasAny(this.start._stores)) {
      return this.start.runStores(context, this.#call, this, context, finish, fn, thisArg, ...args);
    }
    this.start.publish(context);
    return this.#call(context, finish, fn, thisArg, ...args);
  }

  /** @type {Traced} */
  #call(context, finish, fn, thisArg, ...args) {
    try {
      return finish.call(this, Reflect.apply(fn, thisArg, args), context, fn);
    } catch (error) {
      this.#fail(context, error);
      throw error;
    } finally {
      this.end.publish(context);
    }
  }

  /** @param {Context} context */
  #continue(context) {
    const { asyncStart, asyncEnd } = this;
    if (hasAny(asyncStart._stores))
      return asyncStart.runStores(context, publishOn, null, asyncEnd, context);
    asyncStart.publish(context);
    asyncEnd.publish(context);
  }

  /**
   * @param {Context} context
   * @param {unknown} error
   */
  #fail(context, error) {
    context.error = error;
    this.error.publish(context);
  }

  /** @type {Finish} */
  #follow(result, context, fn) {
    if (typeof result?.then !== 'function') {
      warnOfNonThenable(fn);
      return (context.result = result);
    }
    // Any other thenable may have methods that its caller needs, so it is handed back itself.
    const isPlain = result.constructor === Promise;
    const derived = result.then(
      (/** @type {unknown} */ value) => {
        context.result = value;
        this.#continue(context);
        return value;
      },
      (/** @type {unknown} */ error) => {
        this.#fail(context, error);
        this.#continue(context);
        if (isPlain) throw error;
      },
    );
    return isPlain ? derived : result;
  }

  /**
   * @param {Function} callback
   * @param {Context} context
   */
  #wrap(callback, context) {
    const tracing = this;
    /** @type {(this: unknown, error: unknown, result: unknown) => unknown} */
    return function tracedCallback(error, result) {
      if (error) tracing.#fail(context, error);
      else context.result = result;
      return runBetween(tracing.asyncStart, tracing.asyncEnd, context, callback, this, arguments);
    };
  }
}

/** @param {unknown} nameOrChannels */
const tracingChannel = (nameOrChannels) => new TracingChannel(nameOrChannels);

module.exports = { tracingChannel };
