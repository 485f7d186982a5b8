'use strict';
// What the documentation says a storage reads, with no regard for speed. The model follows the real
// run: it is told when a callback begins, and says what must be read there.

/** @typedef {ReadonlyMap<object, { value: unknown, era: number }>} Context */

/** An entry's value where the documentation and the built-in disagree. Any read matches it. */
const UNSETTLED = Symbol('unsettled');

class Model {
  /** @type {Context} */
  current = new Map();
  /** How often each storage has been disabled. An entry from an earlier era counts for nothing. */
  #eras = new Map();

  #eraOf(storage) {
    return this.#eras.get(storage) ?? 0;
  }

  read(storage, defaultValue) {
    const entry = this.current.get(storage);
    return entry?.era === this.#eraOf(storage) ? entry.value : defaultValue;
  }

  /** Returns the function that puts back this storage's entry, and no other's. */
  enter(storage, value) {
    const outer = this.current.get(storage);
    const put = (entry) => (this.current = new Map(this.current).set(storage, entry));
    put({ value, era: this.#eraOf(storage) });
    return () => put(outer);
  }

  disable(storage) {
    this.#eras.set(storage, this.#eraOf(storage) + 1);
  }

  /** Returns a function that calls its argument in the context that is current now. */
  capture() {
    const captured = this.current;
    return (callback) => {
      const outer = this.current;
      this.current = captured;
      try {
        return callback();
      } finally {
        this.current = outer;
      }
    };
  }
}

module.exports = { Model, UNSETTLED };
