'use strict';
// Finds this thread's channels by name, without keeping an unused one alive, and keeps the hub
// informed of their names and subscriber counts.

const { names } = require('./port');

/**
 * @typedef {import('./channel').Channel} Channel
 * @typedef {import('./peer').Peer} Peer
 */

// Reading a weak reference costs several times a look-up. A name that is asked for this often is
// therefore held strongly, until the next full collection.
const LOOKUPS_TO_HOLD = 3;

/** @type {Uint32Array[]} The hub's subscriber counts, by id. */
const pages = [];
const PAGE_LENGTH = 1024;
/** How many names native code has open, in the whole process. */
const publishers = new Uint32Array(names.publishers());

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
    // A symbol means nothing to other threads.
    this.id = typeof peer.name === 'string' ? names.add(peer.name) : 0;
    const page = Math.floor(this.id / PAGE_LENGTH);
    this.counts =
      this.id === 0 ? new Uint32Array(1) : (pages[page] ??= new Uint32Array(names.page(page)));
  }

  get count() {
    return this.counts[this.id % PAGE_LENGTH];
  }

  set count(count) {
    const index = this.id % PAGE_LENGTH;
    if ((count === 0) === (this.counts[index] === 0)) {
      this.counts[index] = count;
      return;
    }
    // In this order, either we see a publisher that is just opening or it sees this count.
    Atomics.store(this.counts, index, count);
    if (Atomics.load(publishers, 0) > 0 && this.id !== 0) names.review(this.id);
  }
}

/** @type {Map<string | symbol, Entry>} */
const entries = new Map();
/** @type {Map<string | symbol, Channel>} */
const held = new Map();

const deaths = new FinalizationRegistry((/** @type {Entry} */ entry) => {
  const { name } = entry.peer;
  if (entries.get(name) === entry) entries.delete(name);
  if (entry.id !== 0) names.remove(entry.id);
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

/** @type {(channel: Channel, peer: Peer) => Entry} */
const add = (channel, peer) => {
  const entry = new Entry(channel, peer);
  entries.set(peer.name, entry);
  deaths.register(channel, entry);
  return entry;
};

module.exports = { Entry, entries, find, add };
