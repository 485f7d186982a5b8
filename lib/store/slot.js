'use strict';
// The slot holds the current context. A carrier takes it into asynchronous work wherever Node and
// V8 do not. This file chooses both by what the running Node does, since flags change that.
// Contexts are opaque to them, so one slot and one carrier serve every copy of actx.

const { AsyncLocalStorage } = require('../builtin').asyncHooks;
const { shared } = require('../shared');
const native = require('../native');

/**
 * @typedef {object} Slot
 * @property {() => any} getSlot
 * @property {(context: unknown) => void} setSlot
 * @property {() => void} startCarrying call before a storage's first entry
 * @property {() => void} enteredForGood call after setting the slot with nothing to set it back
 * @property {() => void} keepContextForRequests see carriers/http-parser.js
 * @property {typeof import('./carriers/cell') | undefined} cellCarrier set where V8's slot is unsafe
 */

/**
 * Sees whether Node's own storage keeps a Map in the slot. A real storage would switch hooks on where
 * it does not, so its method runs on a plain object, where that kind throws before any effect.
 * @param {Slot['getSlot']} getSlot
 * @param {Slot['setSlot']} setSlot
 */
function nodeCarries(getSlot, setSlot) {
  const prior = getSlot();
  const probe = {};
  try {
    AsyncLocalStorage.prototype.enterWith.call(probe, true);
    return getSlot()?.get(probe) === true;
  } catch {
    return false;
  } finally {
    setSlot(prior);
  }
}

/** @returns {Slot} */
function chooseSlot() {
  const {
    getContinuationPreservedEmbedderData: getSlot,
    setContinuationPreservedEmbedderData: setSlot,
  } = native.slot.extras();
  const keepContextForRequests = () => require('./carriers/http-parser').keepContextForRequests();

  if (getSlot === undefined) {
    const cellCarrier = require('./carriers/cell');
    return { ...cellCarrier, keepContextForRequests, cellCarrier };
  }
  const slot = { getSlot, setSlot, keepContextForRequests, cellCarrier: undefined };
  native.slot.clearAfterErrors();
  if (nodeCarries(getSlot, setSlot)) return { ...slot, startCarrying() {}, enteredForGood() {} };
  return { ...slot, ...require('./carriers/engine')(getSlot, setSlot) };
}

module.exports = shared('slot.1', chooseSlot);
