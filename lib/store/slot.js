'use strict';
// The slot holds the current frame. This file finds out what this Node offers as one, and who
// carries its value into asynchronous work.

const { AsyncLocalStorage } = require('../builtin').asyncHooks;
const { shared } = require('../shared');
const native = require('../native');

/**
 * @typedef {object} Slot
 * @property {() => any} getSlot
 * @property {(frame: unknown) => void} setSlot
 * @property {{ frame: unknown } | undefined} cell what stands in where V8's slot is not safe
 * @property {boolean} nodeCarriesSlot
 */

/**
 * Sees whether Node's own storage writes to the slot. A real storage would switch hooks on where it
 * does not, so its method runs on a plain object, where that kind throws before any effect.
 * @param {Slot['getSlot']} getSlot
 * @param {Slot['setSlot']} setSlot
 */
function probeNode(getSlot, setSlot) {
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
function findSlot() {
  const {
    getContinuationPreservedEmbedderData: getSlot,
    setContinuationPreservedEmbedderData: setSlot,
  } = native.slot.extras();
  if (getSlot !== undefined) {
    return { getSlot, setSlot, cell: undefined, nodeCarriesSlot: probeNode(getSlot, setSlot) };
  }
  /** @type {{ frame: unknown }} */
  const cell = { frame: undefined };
  return {
    getSlot: () => cell.frame,
    setSlot(frame) {
      cell.frame = frame;
    },
    cell,
    nodeCarriesSlot: false,
  };
}

module.exports = shared('slot.1', findSlot);
