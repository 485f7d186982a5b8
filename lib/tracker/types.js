'use strict';
// Numbers the types of resource that one run of a tracker meets, in step with src/tracker/ledger.h.

const native = require('../native').tracker;
const { KINDS, other, kindOf } = require('./kinds');

const UNTRACKED = 0;
const PROMISE = 1;
const TICK = 2;
const OTHER = 3;
/** Types that programs name may fill this many places, which leaves the rest for Node's own. */
const PROGRAM_TYPES_MAX = 900;

class Types {
  /** @type {string[]} */
  names = [];
  /** @type {import('./kinds').Kind[]} */
  kinds = [];
  /** @type {Map<string, number>} */
  #numbers = new Map();
  #serial;
  #onNeedDestroy;

  /**
   * @param {number} serial
   * @param {() => void} onNeedDestroy
   */
  constructor(serial, onNeedDestroy) {
    this.#serial = serial;
    this.#onNeedDestroy = onNeedDestroy;
    this.#define('(untracked)', other);
    this.#define('PROMISE', KINDS.PROMISE);
    this.#define('TickObject', KINDS.TickObject);
    this.#define('(other)', other);
    this.#numbers.set('(untracked)', UNTRACKED).set('(other)', OTHER);
  }

  /** @type {(name: string, kind: import('./kinds').Kind) => number} */
  #define(name, kind) {
    native.define(this.#serial, name, kind.runsOnce === true, kind.hasEnded !== undefined);
    this.kinds.push(kind);
    return this.names.push(name) - 1;
  }

  /** @type {(name: string, resource: object) => number} */
  numberOf(name, resource) {
    return this.#numbers.get(name) ?? this.#add(name, resource);
  }

  /** @type {(name: string, resource: object) => number} */
  #add(name, resource) {
    const kind = kindOf(name, resource);
    if (kind.needsDestroy) this.#onNeedDestroy();
    if (kind.needsDestroy && this.names.length >= PROGRAM_TYPES_MAX) return OTHER;
    try {
      // stats() has the loop's own figures under that name.
      const number = this.#define(name === 'loop' ? 'loop (resource)' : name, kind);
      this.#numbers.set(name, number);
      return number;
    } catch {
      // Out of memory, and inside a hook, where throwing would end the process.
      return OTHER;
    }
  }
}

module.exports = { Types, PROMISE, TICK };
