'use strict';
// A name is one channel, shared with its peer (see peer.js).
//
// Our subscribers are in our own list, and stand in the peer's as one function, the *relay*. The
// relay is only ever first there, and whoever subscribes after one of the peer's own goes into the
// peer's list too. So from either side a message reaches just those who were subscribed when it
// was published, in the order they subscribed. Bound stores are all in the peer's table, where
// Node's runStores() needs them.

const builtin = require('../builtin').diagnosticsChannel;
const { checkFunction, invalidType } = require('../errors');
const { deliver } = require('./deliver');
const directory = require('./directory');
const { peerOf } = require('./peer');
const { hasAny, runInOnlyStore, runInStores, StoreScope } = require('./stores');

/**
 * @typedef {import('./deliver').Subscriber} Subscriber
 * @typedef {import('./peer').Peer} Peer
 */

/** Marks the channels of every copy of actx. */
const kChannel = Symbol.for('actx.channel');

/**
 * Keeps a channel that has no relay alive. The key is its peer's table of stores, which Node drops
 * along with the last subscriber or store.
 * @type {WeakMap<object, Channel>}
 */
const inUse = new WeakMap();

/** @type {Set<(channel: Channel) => void>} Told of each new channel. */
const creationListeners = new Set();

/** @type {(channel: Channel) => void} Takes note of what was done through the peer. */
let recount;

/** @type {(list: Subscriber[], index: number) => Subscriber[]} Unlike splice(), allocates nothing. */
const removeAt = (list, index) => {
  for (let i = index + 1; i < list.length; i++) list[i - 1] = list[i];
  list.pop();
  return list;
};

/**
 * The peer of the channel being made. V8 treats a field as a constant only if its initializer alone
 * sets it, and then looking at the peer costs no more than it does Node.
 * @type {Peer | undefined}
 */
let arriving;

class Channel {
  #peer = /** @type {Peer} */ (arriving);
  /** @type {Subscriber[] | undefined} */
  #own = undefined;
  /** Whether a delivery may be going through `#own`, which must then be copied to be shortened. */
  #isOwnLent = false;
  /** @type {Subscriber | undefined} */
  #relay = undefined;
  #entry = /** @type {import('./directory').Entry} */ (arriving && directory.add(this, arriving));

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
    // There is one channel for a name, however it is asked for.
    if (this.#peer === undefined) return channel(name);
  }

  /** @param {any} value */
  static [Symbol.hasInstance](value) {
    return value != null && (value[kChannel] === true || value instanceof builtin.Channel);
  }

  get [kChannel]() {
    return true;
  }

  get hasSubscribers() {
    return this.#peer.hasSubscribers;
  }

  /** @param {unknown} [message] */
  publish(message) {
    if (!this.#peer.hasSubscribers) return;
    const all = /** @type {Subscriber[]} */ (this.#peer._subscribers);
    this.#isOwnLent = true;
    deliver(all.length === 1 ? (this.#own ?? all) : all, message, this.name);
  }

  /** @param {Subscriber} subscriber */
  subscribe(subscriber) {
    checkFunction(subscriber, 'subscription');
    const count = this.#peer._subscribers?.length ?? 0;
    if (count === 1 && this.#own !== undefined) {
      this.#entry.count = this.#own.push(subscriber);
    } else if (count === 0) {
      this.#relay ??= this.#newRelay();
      this.#peer.subscribe(this.#relay);
      this.#own = [subscriber];
      this.#entry.count = 1;
    } else {
      this.#peer.subscribe(subscriber);
      this.#recount();
    }
  }

  /** @param {Subscriber} subscriber */
  unsubscribe(subscriber) {
    const own = this.#own;
    const index = own === undefined ? -1 : own.indexOf(subscriber);
    let found = true;
    if (own === undefined || index === -1) {
      found = this.#peer.unsubscribe(subscriber);
    } else if (own.length > 1) {
      this.#own = this.#isOwnLent ? own.toSpliced(index, 1) : removeAt(own, index);
      this.#isOwnLent = false;
    } else {
      this.#peer.unsubscribe(/** @type {Subscriber} */ (this.#relay));
      this.#own = undefined;
    }
    this.#recount();
    return found;
  }

  /**
   * @param {import('./stores').Store} store
   * @param {import('./stores').Transform | null} [transform]
   */
  bindStore(store, transform) {
    if (typeof store?.run !== 'function') throw invalidType('store', 'an AsyncLocalStorage', store);
    if (transform != null) checkFunction(transform, 'transform');
    this.#peer.bindStore(store, transform ?? undefined);
    this.#keepWhileInUse();
  }

  /** @param {import('./stores').Store} store */
  unbindStore(store) {
    return this.#peer.unbindStore(store);
  }

  /**
   * @param {unknown} message
   * @param {Function} fn
   * @param {unknown} [thisArg]
   * @param {unknown[]} args
   */
  runStores(message, fn, thisArg, ...args) {
    const stores = this.#peer._stores;
    if (!hasAny(stores)) {
      this.publish(message);
      return Reflect.apply(fn, thisArg, args);
    }
    const publishAndCall = () => {
      this.publish(message);
      return Reflect.apply(fn, thisArg, args);
    };
    if (stores.size > 1) return runInStores(stores, message, publishAndCall);
    return runInOnlyStore(stores, message, publishAndCall);
  }

  /** @param {unknown} [message] */
  withStoreScope(message) {
    const scope = new StoreScope(this.#peer._stores, message);
    try {
      this.publish(message);
    } catch (error) {
      // The stack is full.
      scope[Symbol.dispose]();
      throw error;
    }
    return scope;
  }

  /** @returns {Subscriber} */
  #newRelay() {
    return (message, name) => {
      this.#isOwnLent = true;
      deliver(this.#own ?? [], message, name);
    };
  }

  #recount() {
    const all = this.#peer._subscribers?.length ?? 0;
    const own = this.#own;
    this.#entry.count = own === undefined ? all : all - 1 + own.length;
    if (own === undefined && all > 0) this.#keepWhileInUse();
  }

  static {
    recount = (channel) => channel.#recount();
  }

  #keepWhileInUse() {
    if (this.#peer._stores !== undefined) inUse.set(this.#peer._stores, this);
  }

  // Under actx/register, Node links its C++ publishers to what channel() returns, through these.

  get _subscribers() {
    return this.#peer._subscribers;
  }

  get _stores() {
    return this.#peer._stores;
  }

  get _index() {
    return this.#peer._index;
  }

  set _index(index) {
    this.#peer._index = index;
  }
}

/** @param {Peer} peer may have been taken up already, by an observer as it was made */
function channelOfPeer(peer) {
  let made = directory.find(peer.name);
  if (made !== undefined) return made;
  arriving = peer;
  try {
    made = new Channel(peer.name);
  } finally {
    arriving = undefined;
  }
  recount(made);
  for (const listener of creationListeners) listener(made);
  return made;
}

/** @param {string | symbol} name */
function create(name) {
  if (typeof name !== 'string' && typeof name !== 'symbol') {
    throw invalidType('channel', 'a string or a symbol', name);
  }
  return channelOfPeer(peerOf(name));
}

/** @type {(name: string | symbol) => Channel} */
const channel = (name) => directory.find(name) ?? create(name);

/** @type {(name: string | symbol, subscriber: Subscriber) => void} */
const subscribe = (name, subscriber) => channel(name).subscribe(subscriber);

/** @type {(name: string | symbol, subscriber: Subscriber) => boolean} */
const unsubscribe = (name, subscriber) => channel(name).unsubscribe(subscriber);

/** @type {(name: string | symbol) => boolean} */
const hasSubscribers = (name) =>
  directory.find(name)?.hasSubscribers ?? builtin.hasSubscribers(name);

module.exports = {
  Channel,
  channel,
  subscribe,
  unsubscribe,
  hasSubscribers,
  channelOfPeer,
  creationListeners,
  recount,
};
