'use strict';
// A channel's *peer* is Node's own channel of the same name. This file says what actx reads of one
// beyond the documented API, and checks it.

const { unsupportedNode } = require('../errors');
const builtin = require('../builtin').diagnosticsChannel;

/**
 * Both fields are undefined while the peer has neither a subscriber nor a store.
 * @typedef {object} Peer
 * @property {string | symbol} name
 * @property {import('./deliver').Subscriber[] | undefined} _subscribers
 * @property {import('./stores').Bindings | undefined} _stores
 * @property {boolean} hasSubscribers
 * @property {number} [_index]
 * @property {(subscriber: import('./deliver').Subscriber) => void} subscribe
 * @property {(subscriber: import('./deliver').Subscriber) => boolean} unsubscribe
 * @property {(store: unknown, transform: unknown) => void} bindStore
 * @property {(store: unknown) => boolean} unbindStore
 */

/** @type {(name: string | symbol) => Peer} */
const nodeChannel = /** @type {any} */ (builtin.channel);

let checked = false;

function checkPeers() {
  const peer = nodeChannel(Symbol('actx.probe'));
  /** @type {any} Stands for a subscriber, a store and a transform. */
  const probe = () => {};
  peer.bindStore(probe, probe);
  const before = peer._subscribers;
  peer.subscribe(probe);
  const isShown = peer._subscribers?.[0] === probe && peer._stores?.get(probe) === probe;
  peer.unsubscribe(probe);
  peer.unbindStore(probe);
  checked = isShown && before?.length === 0 && (peer._subscribers ?? peer._stores) === undefined;
  if (!checked) throw unsupportedNode('its channels show their subscribers and stores');
}

/** @type {{ peerOf(name: string): Peer } | undefined} */
let standIns;
const NUMBERED_NAMES_MAX = 512;

/**
 * @param {string | symbol} name
 * @returns {Peer}
 */
function peerOf(name) {
  if (!checked) checkPeers();
  if (typeof name === 'symbol') return nodeChannel(name);
  if (standIns === undefined) {
    const peer = nodeChannel(name);
    if ((peer._index ?? 0) < NUMBERED_NAMES_MAX) return peer;
    standIns = require('./stand-ins');
  }
  return standIns.peerOf(name);
}

module.exports = { peerOf };
