'use strict';

const { channel } = require('./channel');
const { channelFor, subscribeAll, unsubscribeAll } = require('./group');

/** @typedef {import('./channel').Channel} Channel */

const EVENTS = ['start', 'end'];

/**
 * Runs `fn` in the stores of `start`, between a message on that and one on `end`.
 * @param {Channel} start
 * @param {Channel} end
 * @param {unknown} context
 * @param {Function} fn
 * @param {unknown} thisArg
 * @param {ArrayLike<unknown>} args
 */
function runBetween(start, end, context, fn, thisArg, args) {
  return start.runStores(context, () => {
    try {
      return Reflect.apply(fn, thisArg, args);
    } finally {
      end.publish(context);
    }
  });
}

class BoundedScope {
  #end;
  #context;
  /** @type {Disposable | undefined} */
  #stores;

  /**
   * @param {BoundedChannel} bounded
   * @param {unknown} context
   */
  constructor(bounded, context) {
    this.#end = bounded.end;
    this.#context = context;
    if (!bounded.hasSubscribers) return;
    const { start } = bounded;
    // Node's channels have had scopes only since 26.
    this.#stores = (
      start.withStoreScope === undefined ? channel(start.name) : start
    ).withStoreScope(context);
  }

  [Symbol.dispose]() {
    const stores = this.#stores;
    if (stores === undefined) return;
    this.#stores = undefined;
    try {
      this.#end.publish(this.#context);
    } finally {
      stores[Symbol.dispose]();
    }
  }
}

class BoundedChannel {
  /** @param {unknown} nameOrChannels */
  constructor(nameOrChannels) {
    this.start = channelFor(nameOrChannels, 'start');
    this.end = channelFor(nameOrChannels, 'end');
  }

  get hasSubscribers() {
    return this.start.hasSubscribers || this.end.hasSubscribers;
  }

  /** @param {import('./group').Handlers} handlers */
  subscribe(handlers) {
    subscribeAll(this, EVENTS, handlers);
  }

  /** @param {import('./group').Handlers} handlers */
  unsubscribe(handlers) {
    return unsubscribeAll(this, EVENTS, handlers);
  }

  /** @param {unknown} [context] */
  withScope(context = {}) {
    return new BoundedScope(this, context);
  }

  /**
   * @param {unknown} context
   * @param {Function} fn
   * @param {unknown} [thisArg]
   * @param {unknown[]} args
   */
  run(context, fn, thisArg, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, thisArg, args);
    return runBetween(this.start, this.end, context ?? {}, fn, thisArg, args);
  }
}

/** @param {unknown} nameOrChannels */
const boundedChannel = (nameOrChannels) => new BoundedChannel(nameOrChannels);

module.exports = { BoundedChannel, boundedChannel, runBetween };
