'use strict';
// Stands in for a WeakMap, by giving each key a private field. The program cannot see either, but a
// WeakMap with new keys for every request is slow to collect.

/** A subclass adds its fields to whatever this is given. */
class Adopter {
  /** @param {object} target */
  constructor(target) {
    return target;
  }
}

/**
 * @template T
 * @typedef {object} Marks
 * @property {(key: unknown) => boolean} has
 * @property {(key: unknown) => T | undefined} get
 * @property {(key: object, value: T) => void} set
 */

/**
 * @template T
 * @returns {Marks<T>}
 */
function createMarks() {
  return class Mark extends Adopter {
    /** @type {T | undefined} */
    #value;

    /** @param {unknown} key */
    static has(key) {
      return Object(key) === key && #value in /** @type {object} */ (key);
    }

    /** @param {any} key */
    static get(key) {
      return Mark.has(key) ? key.#value : undefined;
    }

    /** @type {(key: any, value: T) => void} */
    static set(key, value) {
      if (#value in key) key.#value = value;
      else if (Object.isExtensible(key)) new Mark(key).#value = value;
    }
  };
}

module.exports = { createMarks };
