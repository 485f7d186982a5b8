'use strict';
// Subscribes to every channel on this thread that matches a pattern, now or later.

const { channel, channelOfPeer, creationListeners } = require('./channel');
const coreNames = require('./core-names');
const discovery = require('./discovery');
const { peerOf } = require('./peer');
const { names, observers } = require('./port');

/**
 * @typedef {import('./channel').Channel} Channel
 * @typedef {import('./deliver').Subscriber} Subscriber
 */

/** @type {(pattern: string | symbol) => pattern is `${string}*${string}`} */
const hasWildcard = (pattern) => typeof pattern === 'string' && pattern.includes('*');

/**
 * @param {string | symbol} pattern
 * @param {Subscriber} subscriber
 * @returns {() => void} unsubscribes
 */
function subscribeToPattern(pattern, subscriber) {
  if (!hasWildcard(pattern)) {
    const only = channel(pattern);
    only.subscribe(subscriber);
    return () => void only.unsubscribe(subscriber);
  }

  // A channel's own name may have a star in it. Going through Node reaches that one too, without
  // making the pattern a known name.
  const namesake = peerOf(pattern);
  /** @type {Set<Channel>} */
  const attached = new Set();
  /** @type {(name: string | symbol) => boolean} */
  const matches = (name) => typeof name === 'string' && observers.matches(id, name);

  /** @param {Channel} match */
  const attach = (match) => {
    if (attached.has(match) || match.name === pattern) return;
    attached.add(match);
    match.subscribe(subscriber);
  };
  /** @param {Channel} created */
  const onChannel = (created) => {
    if (matches(created.name)) attach(created);
  };
  /** @param {import('./peer').Peer} peer */
  const onPeer = (peer) => {
    if (matches(peer.name)) channelOfPeer(peer);
  };

  const id = observers.start(pattern, 0, 0);
  const unsubscribe = () => {
    discovery.remove(onPeer);
    creationListeners.delete(onChannel);
    observers.stop(id);
    namesake.unsubscribe(subscriber);
    for (const match of attached) match.unsubscribe(subscriber);
    attached.clear();
  };
  try {
    discovery.add(onPeer);
    creationListeners.add(onChannel);
    namesake.subscribe(subscriber);
    names.forEachMatch((name) => attach(channel(name)), pattern);
    for (const name of coreNames.filter(matches)) attach(channel(name));
  } catch (error) {
    unsubscribe();
    throw error;
  }
  return unsubscribe;
}

module.exports = { hasWildcard, subscribeToPattern };
