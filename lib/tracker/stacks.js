'use strict';
// Decides which resources get a creation stack, and reads stacks back. C takes and keeps them.

const native = require('../native').tracker;
const { ask } = require('./kinds');

/** Fleeting resources get this many stacks at once, and then one each millisecond. */
const BURST = 1000;

class Stacks {
  skipped = 0;
  /** The age of the run at which the stacks taken so far will have been paid for. */
  #paidAt = 0;
  #intake;
  #onlyHandles;

  /**
   * @param {import('./intake').Intake} intake
   * @param {boolean} onlyHandles
   */
  constructor(intake, onlyHandles) {
    this.#intake = intake;
    this.#onlyHandles = onlyHandles;
  }

  /** @type {(id: number, kind: import('./kinds').Kind, resource: object) => void} */
  capture(id, kind, resource) {
    const isHandle = ask(kind.leadsToHandle, resource, id) === true;
    if (this.#onlyHandles) {
      if (!isHandle || (ask(kind.isFleeting, resource, id) && !this.#canAfford())) return;
    }
    this.#intake.flush();
    native.captureStack(this.#intake.serial, id, isHandle);
  }

  #canAfford() {
    const age = this.#intake.age();
    const canAfford = this.#paidAt - age < BURST;
    if (canAfford) this.#paidAt = Math.max(this.#paidAt, age) + 1;
    else this.skipped++;
    return canAfford;
  }
}

/**
 * Returns a function that gives a resource's stack. Equal stacks share one array.
 * @param {number} serial the tracker's
 * @returns {(id: number, stackSerial: number) => import('../../types/tracker').Resource['stack']}
 */
function stackReader(serial) {
  const stacks = new Map();
  return (id, stackSerial) => {
    if (stackSerial === 0) return undefined;
    if (!stacks.has(stackSerial)) stacks.set(stackSerial, native.stack(serial, id));
    return stacks.get(stackSerial);
  };
}

module.exports = { Stacks, stackReader };
