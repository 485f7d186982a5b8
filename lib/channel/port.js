'use strict';
// This thread's connection to the process-wide hub: see src/channel/hub.h.

const native = require('../native');

/**
 * @typedef {(name: string, here: number, elsewhere: number, dropped: number) => void} Visitor
 * @typedef {(body: any, name: string, threadId: number) => void} Receiver
 *
 * @typedef {object} Names
 * @property {(name: string) => number} add
 * @property {(id: number) => void} remove
 * @property {(id: number) => void} review
 * @property {() => ArrayBuffer} publishers
 * @property {(index: number) => ArrayBuffer} page
 * @property {(visit: Visitor) => void} forEach
 * @property {(visit: Visitor, pattern: string) => void} forEachMatch
 *
 * @typedef {object} Observers
 * @property {(pattern: string, maxMessages: number, maxBytes: number) => number} start
 * @property {(id: number) => void} stop
 * @property {(id: number, name: string) => boolean} matches
 * @property {(id: number) => boolean} isReady
 * @property {(id: number) => number} dropped
 * @property {(id: number) => number} uncloneable
 * @property {(id: number, receive: Receiver) => void} drain
 * @property {(receive: Receiver) => void} drainInbox
 * @property {() => [serial: number, pattern: string][] | undefined} newTargets
 * @property {() => void} confirmTargets
 * @property {(serial: number, name: string, threadId: number, message: unknown) => void} forward
 */

/** receive.js puts its own function here, which then outlasts a cleared `require.cache`. */
const bell = {
  /** @type {() => void} */
  answer: () => require('./receive').receiveAll(),
};

/** @type {{ names: Names, observers: Observers, loop: { answerNow(): void, hold(held: boolean): void } }} */
const { names, observers, loop } = native.channel.openPort(() => {
  followTargets();
  bell.answer();
});

/** Starts and stops forwarding as other threads' observers come and go. */
function followTargets() {
  const targets = observers.newTargets();
  if (targets !== undefined) require('./forward').forwardTo(targets);
}

module.exports = { names, observers, loop, bell, followTargets };
