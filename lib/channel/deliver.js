'use strict';

const native = require('../native');

/** @typedef {(message: any, name: string | symbol) => void} Subscriber */

/** @param {unknown} error becomes an uncaught exception once the publisher has finished */
function throwLater(error) {
  process.nextTick(native.channel.raise, error);
}

/**
 * The list may grow meanwhile, but must not shrink.
 * @param {Subscriber[]} subscribers
 * @param {unknown} message
 * @param {string | symbol} name
 */
function deliver(subscribers, message, name) {
  for (let i = 0, count = subscribers.length; i < count; i++) {
    const subscriber = subscribers[i];
    try {
      subscriber(message, name);
    } catch (error) {
      throwLater(error);
    }
  }
}

module.exports = { deliver, throwLater };
