'use strict';
// Finds this thread's channels by name, without keeping an unused one alive.

/**
 * @typedef {import('./channel').Channel} Channel
 * @typedef {import('./peer').Peer} Peer
 */

// Reading a weak reference costs several times a look-up. A name that is asked for this often is
// therefore held strongly, until the next full collection.
const LOOKUPS_TO_HOLD = 3;

/** @extends {WeakRef<Channel>} */
class Entry extends WeakRef {
  lookups = 0;

  /**
   * @param {Channel} channel
   * @param {Peer} peer holds the channel in turn, for as long as it has subscribers
   */
  constructor(channel, peer) {
    super(channel);
    this.peer = peer;
  }
}

/** @type {Map<string | symbol, Entry>} */
const entries = new Map();
/** @type {Map<string | symbol, Channel>} */
const held = new Map();

const deaths = new FinalizationRegistry((/** @type {Entry} */ entry) => {
  const { name } = entry.peer;
  if (entries.get(name) === entry) entries.delete(name);
});
const collections = new FinalizationRegistry(() => held.clear());

/** @param {string | symbol} name */
function findWeakly(name) {
  const entry = entries.get(name);
  const channel = entry?.deref();
  if (entry === undefined || channel === undefined) return undefined;
  if (++entry.lookups >= LOOKUPS_TO_HOLD) {
    if (held.size === 0) collections.register({}, undefined);
    held.set(name, channel);
  }
  return channel;
}

/** @param {string | symbol} name */
const find = (name) => held.get(name) ?? findWeakly(name);

/** @type {(channel: Channel, peer: Peer) => void} */
const add = (channel, peer) => {
  const entry = new Entry(channel, peer);
  entries.set(peer.name, entry);
  deaths.register(channel, entry);
};

module.exports = { find, add };
