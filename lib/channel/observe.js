'use strict';

const { threadId } = require('node:worker_threads');
const errors = require('../errors');
const { hasWildcard, subscribeToPattern } = require('./pattern');
const { RemoteObserver } = require('./remote');

const PATTERN_LENGTH_MAX = 1024;

/** @typedef {(message: any, name: any, threadId: number) => void} Listener */

class Observer {
  /** @type {(() => void) | undefined} */
  #unsubscribe;
  /** @type {RemoteObserver | undefined} */
  #remote;

  /**
   * @param {() => void} unsubscribe
   * @param {RemoteObserver | undefined} remote
   */
  constructor(unsubscribe, remote) {
    this.#unsubscribe = unsubscribe;
    this.#remote = remote;
  }

  get ready() {
    return this.#remote?.ready ?? Promise.resolve();
  }

  get dropped() {
    return this.#remote?.losses.dropped ?? 0;
  }

  get uncloneable() {
    return this.#remote?.losses.uncloneable ?? 0;
  }

  stop() {
    if (this.#unsubscribe === undefined) return;
    this.#unsubscribe();
    this.#unsubscribe = undefined;
    this.#remote?.stop();
  }

  [Symbol.dispose]() {
    this.stop();
  }
}

/**
 * Node publishes what is logged, so a listener that logs would otherwise hear itself for ever.
 * @param {Listener} listener
 * @returns {Listener}
 */
function deafToOwnLogging(listener) {
  let depth = 0;
  return (message, name, sender = threadId) => {
    if (depth > 0 && typeof name === 'string' && name.startsWith('console.')) return;
    depth++;
    try {
      listener(message, name, sender);
    } finally {
      depth--;
    }
  };
}

/** @type {(pattern: unknown, threads: boolean) => void} */
const checkPattern = (pattern, threads) => {
  if (threads || typeof pattern !== 'symbol') errors.checkString(pattern, 'pattern');
  if (typeof pattern === 'string' && hasWildcard(pattern) && pattern.length > PATTERN_LENGTH_MAX) {
    const reason = `must not be longer than ${PATTERN_LENGTH_MAX} characters`;
    throw errors.invalidValue('pattern', reason, pattern);
  }
};

/**
 * @param {string | symbol} pattern
 * @param {Listener} listener
 * @param {{ threads?: boolean } & Partial<import('./remote').Settings>} [options]
 */
function observe(pattern, listener, options = {}) {
  errors.checkObject(options, 'options');
  const { threads = false, maxMessages = 1_000_000, maxBytes = 256 * 2 ** 20, onDrop } = options;
  errors.checkBoolean(threads, 'options.threads');
  checkPattern(pattern, threads);
  errors.checkFunction(listener, 'listener');
  errors.checkRange(maxMessages, 'options.maxMessages', 1, Number.MAX_SAFE_INTEGER);
  errors.checkRange(maxBytes, 'options.maxBytes', 1, Number.MAX_SAFE_INTEGER);
  if (onDrop !== undefined) errors.checkFunction(onDrop, 'options.onDrop');

  const hear = deafToOwnLogging(listener);
  const unsubscribe = subscribeToPattern(pattern, /** @type {any} */ (hear));
  const settings = { maxMessages, maxBytes, onDrop };
  try {
    const remote = threads ? new RemoteObserver(String(pattern), hear, settings) : undefined;
    return new Observer(unsubscribe, remote);
  } catch (error) {
    unsubscribe();
    throw error;
  }
}

module.exports = { observe };
