'use strict';
// Hands over what native code and other threads have sent to this one, under no context.

const { shared } = require('../shared');
const { getSlot, setSlot } = require('../store/slot');
const { channel, recount } = require('./channel');
const { bell, observers } = require('./port');

/** @type {Set<{ receive(): void }>} This thread's observers of other threads. */
const remoteObservers = new Set();

/** @type {{ name?: string, message?: unknown }} The native message that is being published. */
const current = shared('nativeMessage.1', () => ({ name: undefined, message: undefined }));

/** @type {(name: string, message: unknown) => boolean} */
const isNativeMessage = (name, message) => current.name === name && current.message === message;

/** @param {unknown} context */
function exchangeContext(context) {
  const previous = getSlot();
  setSlot(context);
  return previous;
}

/** @type {import('./port').Receiver} */
const publishNative = (json, name) => {
  let message;
  try {
    message = JSON.parse(json);
  } catch {
    const warning = `Native code published something that is not JSON on ${JSON.stringify(name)}`;
    return process.emitWarning(warning, { code: 'ACTX_INVALID_JSON' });
  }
  const target = channel(name);
  current.name = name;
  current.message = message;
  exchangeContext(undefined);
  target.publish(message);
  current.name = current.message = undefined;
  // The last subscriber may have left through the peer.
  recount(target);
};

function receiveAll() {
  const outer = getSlot();
  try {
    observers.drainInbox(publishNative);
    for (const observer of remoteObservers) observer.receive();
  } finally {
    exchangeContext(outer);
  }
}

bell.answer = receiveAll;

module.exports = { remoteObservers, exchangeContext, isNativeMessage, receiveAll };
