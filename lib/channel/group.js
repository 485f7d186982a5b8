'use strict';
// What bounded and tracing channels have in common: one channel for each of their events.

const { invalidType } = require('../errors');
const { Channel, channel } = require('./channel');

/** @typedef {Record<string, import('./deliver').Subscriber | undefined>} Handlers */

/**
 * @param {unknown} nameOrChannels
 * @param {string} event
 * @returns {Channel} or one of Node's, if that is what was given
 */
function channelFor(nameOrChannels, event) {
  if (typeof nameOrChannels === 'string') return channel(`tracing:${nameOrChannels}:${event}`);
  if (typeof nameOrChannels !== 'object' || nameOrChannels === null) {
    throw invalidType('nameOrChannels', 'a string or an object of channels', nameOrChannels);
  }
  const given = Reflect.get(nameOrChannels, event);
  if (given instanceof Channel) return given;
  throw invalidType(`nameOrChannels.${event}`, 'a Channel', given);
}

/** @type {(group: any, events: string[], handlers: Handlers) => void} */
const subscribeAll = (group, events, handlers) => {
  for (const event of events) {
    if (handlers[event]) group[event].subscribe(handlers[event]);
  }
};

/** @type {(group: any, events: string[], handlers: Handlers) => boolean} */
const unsubscribeAll = (group, events, handlers) => {
  let foundAll = true;
  for (const event of events) {
    if (handlers[event] && !group[event].unsubscribe(handlers[event])) foundAll = false;
  }
  return foundAll;
};

module.exports = { channelFor, subscribeAll, unsubscribeAll };
