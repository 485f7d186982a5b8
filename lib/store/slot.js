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
 * @property {(context: unknown) => void} enterForGood sets the slot with nothing to set it back
 * @property {() => void} keepContextForRequests see carriers/http-parser.js
 * @property {typeof import('./carriers/cell') | undefined} cellCarrier set where V8's slot is unsafe
 */

/**
 * Tries Node's own storage on the least that a frame of ours offers it: see frame.js.
 * @param {Slot['getSlot']} getSlot
 * @param {Slot['setSlot']} setSlot
 */
function nodeSharesSlot(getSlot, setSlot) {
  const prior = getSlot();
  const entry = /** @type {const} */ ([{}, {}]);
  try {
    const storage = new AsyncLocalStorage();
    setSlot({
      has: () => false,
      get() {},
      disable() {},
      [Symbol.iterator]: () => [entry].values(),
    });
    storage.disable();
    if (storage.getStore() !== undefined) return false;
    storage.enterWith(entry);
    const map = new Map(getSlot());
    setSlot(map);
    // A storage that ignores the slot would pass but for the size: it adds no entry of its own.
    return map.size === 2 && map.get(entry[0]) === entry[1] && storage.getStore() === entry;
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
  // This kind of storage keeps its stores on resources, and merely making one would switch hooks on.
  const nodeLeavesSlotAlone = '_propagate' in AsyncLocalStorage.prototype;

  if (getSlot === undefined || !(nodeLeavesSlotAlone || nodeSharesSlot(getSlot, setSlot))) {
    const cellCarrier = require('./carriers/cell');
    return { ...cellCarrier, keepContextForRequests, cellCarrier };
  }
  native.slot.clearAfterErrors();
  const carrier = nodeLeavesSlotAlone
    ? require('./carriers/engine')(getSlot, setSlot)
    : { startCarrying() {}, enterForGood: setSlot };
  return { ...carrier, getSlot, setSlot, keepContextForRequests, cellCarrier: undefined };
}

module.exports = shared('slot.2', chooseSlot);
