'use strict';
// The receiving end of observe() with `threads: true`.

const { throwLater } = require('./deliver');
const { loop, observers } = require('./port');
const { exchangeContext, remoteObservers } = require('./receive');

/**
 * @typedef {{ dropped: number, uncloneable: number }} Losses
 * @typedef {{ maxMessages: number, maxBytes: number, onDrop?: (losses: Losses) => void }} Settings
 */

/** How many `ready` promises are holding the loop open. */
let awaited = 0;

/** @param {import('node:worker_threads').Worker} worker */
function receiveBeforeExitOf(worker) {
  worker.prependOnceListener('exit', () => loop.answerNow());
}

/** @type {(callback: Function, ...args: unknown[]) => void} */
const callWithoutContext = (callback, ...args) => {
  exchangeContext(undefined);
  try {
    callback(...args);
  } catch (error) {
    throwLater(error);
  }
};

class RemoteObserver {
  /** 0 once it has stopped. */
  #id;
  #pattern;
  #listener;
  #onDrop;
  #reported = { dropped: 0, uncloneable: 0 };
  /** @type {Promise<void> | undefined} */
  #ready;
  /** @type {(() => void) | undefined} */
  #resolveReady;

  /**
   * @param {string} pattern
   * @param {import('./port').Receiver} listener
   * @param {Settings} settings
   */
  constructor(pattern, listener, { maxMessages, maxBytes, onDrop }) {
    this.#id = observers.start(pattern, maxMessages, maxBytes);
    this.#pattern = pattern;
    this.#listener = listener;
    this.#onDrop = onDrop;
    if (remoteObservers.size === 0) process.on('worker', receiveBeforeExitOf);
    remoteObservers.add(this);
  }

  /** Made on demand, since a thread that waits for it must stay alive and no other should. */
  get ready() {
    return (this.#ready ??= new Promise((resolve) => {
      if (this.#id === 0 || observers.isReady(this.#id)) return resolve();
      this.#resolveReady = resolve;
      if (awaited++ === 0) loop.hold(true);
    }));
  }

  /** @returns {Losses} */
  get losses() {
    if (this.#id === 0) return this.#reported;
    return { dropped: observers.dropped(this.#id), uncloneable: observers.uncloneable(this.#id) };
  }

  receive() {
    if (this.#resolveReady !== undefined && observers.isReady(this.#id)) this.#becomeReady();
    observers.drain(this.#id, (message, name, threadId) => {
      if (this.#id !== 0) callWithoutContext(this.#listener, message, name, threadId);
    });
    this.#reportLosses();
  }

  stop() {
    this.#reported = this.losses;
    observers.stop(this.#id);
    this.#id = 0;
    this.#becomeReady();
    remoteObservers.delete(this);
    if (remoteObservers.size === 0) process.off('worker', receiveBeforeExitOf);
  }

  #becomeReady() {
    if (this.#resolveReady === undefined) return;
    this.#resolveReady();
    this.#resolveReady = undefined;
    if (--awaited === 0) loop.hold(false);
  }

  #reportLosses() {
    const before = this.#reported;
    this.#reported = this.losses;
    const dropped = this.#reported.dropped - before.dropped;
    const uncloneable = this.#reported.uncloneable - before.uncloneable;
    if (dropped + uncloneable === 0) return;
    if (this.#onDrop !== undefined) {
      callWithoutContext(this.#onDrop, { dropped, uncloneable });
    } else if (before.dropped + before.uncloneable === 0) {
      process.emitWarning(
        `observe(${JSON.stringify(this.#pattern)}) is missing messages from other threads: ` +
          `${dropped} dropped and ${uncloneable} uncloneable so far. Pass onDrop to hear of each loss.`,
        { code: 'ACTX_MESSAGES_LOST' },
      );
    }
  }
}

module.exports = { RemoteObserver };
