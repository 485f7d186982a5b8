'use strict';
// Sends this thread's messages to the observers on other threads.

const { threadId } = require('node:worker_threads');
const { isNativeMessage } = require('./receive');
const { subscribeToPattern } = require('./pattern');
const { toSendable } = require('./plain-fields');
const { observers } = require('./port');

/** @type {Map<number, () => void>} What stops each, by the observer's serial number. */
const forwarders = new Map();

/** @type {(serial: number) => (message: unknown, name: any) => void} */
const forwarderFor = (serial) => (message, name) => {
  // The observer's thread has a copy of its own.
  if (isNativeMessage(name, message)) return;
  observers.forward(serial, name, threadId, toSendable(name, message));
};

/** @param {[serial: number, pattern: string][]} targets */
function forwardTo(targets) {
  const patterns = new Map(targets);
  for (const [serial, stop] of forwarders) {
    if (patterns.has(serial)) continue;
    forwarders.delete(serial);
    stop();
  }
  for (const [serial, pattern] of patterns) {
    if (forwarders.has(serial)) continue;
    forwarders.set(serial, subscribeToPattern(pattern, forwarderFor(serial)));
  }
  observers.confirmTargets();
}

module.exports = { forwardTo };
