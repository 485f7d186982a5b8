'use strict';
// Remembers which request added each listener. Listeners are not wrapped, so they keep their identity.

const { EventEmitter } = require('node:events');
const { createMarks } = require('../marks');
const { currentVisit } = require('../requests');

/** @typedef {import('../requests').Request} Request */
/** @typedef {{ request: Request, isAttached: () => boolean }} Subscription */

/** @type {import('../marks').Marks<Request | undefined>} Nobody's, once two requests have added it. */
const adders = createMarks();

function noteListeners() {
  const { prototype } = EventEmitter;
  const { addListener } = prototype;
  /** @type {(this: EventEmitter, event: string | symbol, listener: any) => EventEmitter} */
  function on(event, listener) {
    const result = addListener.call(this, event, listener);
    const request = currentVisit()?.request;
    if (request && adders.get(listener) !== request) {
      adders.set(listener, adders.has(listener) ? undefined : request);
    }
    return result;
  }
  Object.assign(prototype, { on, addListener: on });
}

/**
 * @param {any} emitter
 * @param {Record<string, any>} variables of Node's emit()
 * @returns {Subscription | undefined} of the listener that it is calling
 */
function subscriptionIn(emitter, { type, handler, listeners = handler, i }) {
  const listener = typeof handler === 'function' ? handler : listeners?.[i];
  const request = adders.get(listener);
  const { rawListeners } = EventEmitter.prototype;
  if (!request?.isOpen) return undefined;
  return { request, isAttached: () => rawListeners.call(emitter, type).includes(listener) };
}

/**
 * A listener that outlives the request that added it was added for everyone.
 * @type {(subscription: Subscription, action: () => void) => void}
 */
function ifItWasTheRequests({ request, isAttached }, action) {
  if (isAttached()) request.onClose = () => isAttached() || action();
  else action();
}

module.exports = { noteListeners, subscriptionIn, ifItWasTheRequests };
