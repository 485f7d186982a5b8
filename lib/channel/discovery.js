'use strict';
// Hears of each channel that Node makes, through a setter for the name that its constructor
// assigns. The setter is there only while someone listens, and serves every copy of actx.

const builtin = require('../builtin').diagnosticsChannel;
const { unsupportedNode } = require('../errors');
const { shared } = require('../shared');
const { peerOf } = require('./peer');

/** @typedef {import('./peer').Peer} Peer */

const { prototype } = builtin.Channel;

/** @type {Set<(peer: Peer) => void>} */
const listeners = new Set();
/** @type {[Peer, number][]} */
const uncounted = [];

const placeholder = () => {};

/** @type {(made: Peer) => Peer} Returns the peer that listeners are to hear of. */
let intercept = (made) => made;

/** @param {Peer} peer */
function announce(peer) {
  for (const listener of listeners) listener(peer);
}

/**
 * Node keeps a channel alive by a count of its subscribers, and misses those who came before its
 * constructor had finished. This makes up the count and leaves the list as it is.
 */
function countEarlySubscribers() {
  for (const [peer, count] of uncounted.splice(0)) {
    const subscribers = peer._subscribers ?? [];
    for (let i = 0; i <= count; i++) peer.subscribe(placeholder);
    peer._subscribers = [...subscribers, placeholder];
    peer.unsubscribe(placeholder);
  }
}

/** @type {(this: Peer, value: unknown) => void} */
function setName(value) {
  const descriptor = { value, writable: true, enumerable: true, configurable: true };
  Object.defineProperty(this, 'name', descriptor);
  const peer = intercept(this);
  announce(peer);
  const count = peer === this ? (this._subscribers?.length ?? 0) : 0;
  if (count > 0 && uncounted.push([this, count]) === 1) queueMicrotask(countEarlySubscribers);
}

function install() {
  Object.defineProperty(prototype, 'name', { set: setName, configurable: true });
  /** @type {Peer | undefined} */
  let seen;
  listeners.add((peer) => (seen = peer));
  const made = peerOf(Symbol('actx.probe'));
  listeners.clear();
  if (seen === made) return;
  Reflect.deleteProperty(prototype, 'name');
  throw unsupportedNode('a new channel is given its name by assignment');
}

/** @param {(peer: Peer) => void} listener may subscribe to the peer, but not look it up by name */
function add(listener) {
  if (listeners.size === 0) install();
  listeners.add(listener);
}

/** @param {(peer: Peer) => void} listener */
function remove(listener) {
  if (listeners.delete(listener) && listeners.size === 0) Reflect.deleteProperty(prototype, 'name');
}

/** @param {typeof intercept} interceptor */
function interceptForGood(interceptor) {
  add(placeholder);
  intercept = interceptor;
}

module.exports = shared('discovery.1', () => ({ add, remove, announce, interceptForGood }));
