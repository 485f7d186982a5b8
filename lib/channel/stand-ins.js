'use strict';
// Node 24.16 numbers every string that ever names one of its channels, and aborts the process at
// 1,024. Once half are gone, a new name gets a *stand-in* for a peer, which Node knows nothing of.
// If Node is asked for that name later, its channel becomes an alias of the stand-in.

const builtin = require('../builtin').diagnosticsChannel;
const { shared } = require('../shared');
const coreNames = require('./core-names');
const discovery = require('./discovery');

/** @typedef {import('./peer').Peer} Peer */

const FIELDS = ['hasSubscribers', '_subscribers', '_stores'];
const METHODS = ['subscribe', 'unsubscribe', 'bindStore', 'unbindStore', 'publish', 'runStores'];
const NOT_MADE_YET = Symbol('not made yet');

/** @type {Map<string | symbol, WeakRef<Peer>>} */
const standIns = new Map();
const deaths = new FinalizationRegistry((/** @type {string} */ name) => {
  if (standIns.get(name)?.deref() === undefined) standIns.delete(name);
});
/** Node's subscribers may be all that these have. They are fewer than its numbers. */
const aliased = new Set();
/** @type {string | undefined} */
let sought;

/** @type {(made: Peer) => Peer} Runs in Node's constructor, before the name is numbered. */
const intercept = (made) => {
  if (made.name === sought) throw NOT_MADE_YET;
  /** @type {any} */
  const standIn = standIns.get(made.name)?.deref();
  if (standIn === undefined) return made;
  aliased.add(standIn);
  for (const field of FIELDS) Object.defineProperty(made, field, { get: () => standIn[field] });
  for (const method of METHODS) {
    const value = (/** @type {unknown[]} */ ...args) => standIn[method](...args);
    Object.defineProperty(made, method, { value, writable: true, configurable: true });
  }
  return standIn;
};

/** @type {(name: string) => Peer | undefined} Finds Node's channel without making one. */
const findInNode = (name) => {
  sought = name;
  try {
    return /** @type {any} */ (builtin.channel(name));
  } catch (error) {
    if (error !== NOT_MADE_YET) throw error;
  } finally {
    sought = undefined;
  }
};

/** @param {string} name */
function newStandIn(name) {
  const fields = { _subscribers: undefined, _stores: undefined, name, _index: undefined };
  /** @type {Peer} */
  const standIn = Object.setPrototypeOf(fields, builtin.Channel.prototype);
  standIns.set(name, new WeakRef(standIn));
  deaths.register(standIn, name);
  discovery.announce(standIn);
  return standIn;
}

/** @type {(name: string) => Peer} */
const peerOf = (name) =>
  standIns.get(name)?.deref() ??
  // Core's C++ finds subscribers by the number.
  (coreNames.includes(name) ? /** @type {any} */ (builtin.channel(name)) : findInNode(name)) ??
  newStandIn(name);

module.exports = shared('standIns.1', () => {
  discovery.interceptForGood(intercept);
  return { peerOf };
});
