'use strict';

const { checkFunction, checkObject, invalidType } = require('../errors');
const native = require('../native');
const { Key, RECORD, find, withEntry, withEntryFrom } = require('./frame');
const { watchers, withRecordFor } = require('./records');
const { AsyncResource, snapshot } = require('./resource');
const { getSlot, setSlot, startCarrying, enterForGood, cellCarrier } = require('./slot');

const cell = cellCarrier?.cell;
const refreshCell = /** @type {() => void} */ (cellCarrier?.refresh);

/** @typedef {import('./frame').Context} Context */

/** The key of every storage that has never been entered. No frame holds it. */
const UNUSED = new Key(-1);

/** @type {(storage: AsyncLocalStorage, toLabel: ((store: any) => unknown) | null) => void} */
let labelRequests;
/** @type {(storage: AsyncLocalStorage, context: Context, outer: Context) => void} */
let restore;

/** @param {unknown} callback */
const notCallable = (callback) => invalidType('callback', 'a function', callback);

// V8 inlines about 900 bytes of bytecode into a caller, and a run() with a read in it comes close. So
// whatever is rare, or belongs to the other kind of slot, is kept out of those two.
class AsyncLocalStorage {
  #key = UNUSED;
  /** @type {unknown} */
  #defaultValue;
  /** @type {((store: any) => unknown) | null} */
  #toLabel = null;
  #name = '';

  /** @param {{ defaultValue?: unknown, name?: unknown }} [options] */
  constructor(options = {}) {
    checkObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    if (options.name !== undefined) this.#name = `${options.name}`;
    // V8 reports no job for an await that began without promise hooks. Were they to wait for the
    // first entry, that entry could leak into every such job.
    if (cell !== undefined) startCarrying();
  }

  /** @param {(...args: any[]) => any} fn */
  static bind(fn) {
    return AsyncResource.bind(fn);
  }

  static snapshot() {
    return snapshot();
  }

  get name() {
    return this.#name;
  }

  getStore() {
    const entry = find(getSlot(), this.#key);
    return entry === undefined ? this.#defaultValue : entry.value;
  }

  /**
   * @param {unknown} store
   * @param {(...args: any[]) => any} callback
   * @param {unknown[]} args
   */
  run(store, callback, ...args) {
    if (typeof callback !== 'function') throw notCallable(callback);
    const outer = getSlot();
    const inner = this.#derive(outer, store);
    setSlot(inner);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      const left = getSlot();
      // First, so that even a full stack cannot keep the store from being left.
      setSlot(outer);
      if (left !== inner) this.#restore(left, outer);
    }
  }

  /**
   * @param {(...args: any[]) => any} callback
   * @param {unknown[]} args
   */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  /** @param {unknown} store */
  enterWith(store) {
    enterForGood(this.#derive(getSlot(), store));
  }

  /** @param {unknown} store */
  withScope(store) {
    const outer = getSlot();
    const inner = this.#derive(outer, store);
    enterForGood(inner);
    return new RunScope(this, outer, inner);
  }

  disable() {
    const key = this.#key;
    if (key === UNUSED) return;
    // No frame has the new key, so pending work finds nothing.
    this.#key = new Key(key.index);
    native.keys.disable(key.index);
    const context = getSlot();
    if (find(context, key) === undefined) return;
    enterForGood(withEntryFrom(context, key, undefined));
  }

  /**
   * @param {Context} context
   * @param {unknown} store
   */
  #derive(context, store) {
    if (this.#key === UNUSED || this.#toLabel !== null) context = this.#prepare(context, store);
    return withEntry(context, this.#key, store);
  }

  /**
   * @param {Context} context
   * @param {unknown} store
   */
  #prepare(context, store) {
    if (this.#key === UNUSED) this.#takeKey();
    const toLabel = this.#toLabel;
    if (toLabel === null || watchers.count === 0) return context;
    return withRecordFor(context, toLabel, store);
  }

  static {
    if (cell !== undefined) {
      this.prototype.getStore = function getStore() {
        const key = this.#key;
        refreshCell();
        if (cell.key === key) return cell.value;
        const entry = find(cell.context, key);
        return entry === undefined ? this.#defaultValue : entry.value;
      };
      this.prototype.run = function run(store, callback, ...args) {
        if (typeof callback !== 'function') throw notCallable(callback);
        if (this.#key === UNUSED) this.#takeKey();
        if (this.#toLabel !== null) callback = this.#recording(store, callback);
        return this.#runParked(cell, store, callback, ...args);
      };
    }
  }

  /**
   * Putting a new frame in the cell would cost as much as the rest of run(), so the entry waits
   * beside the context until something captures it.
   * @param {NonNullable<typeof cell>} cell
   * @param {unknown} store
   * @param {(...args: any[]) => any} callback
   * @param {unknown[]} args
   */
  #runParked(cell, store, callback, ...args) {
    refreshCell();
    if (cell.key !== null && cell.key !== this.#key) getSlot();
    const { id, context, stamp, suspended, key, value, entries } = cell;
    cell.key = this.#key;
    cell.value = store;
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      let left = context;
      try {
        if (cell.entries !== entries) left = getSlot();
      } catch {
        // The stack is full, which #restore() will report. Until then, nothing else is called.
      }
      if (cell.id !== id) {
        cell.id = id;
        cell.stamp = stamp;
        cell.suspended = suspended;
      }
      if (cell.context !== context) cell.context = context;
      cell.key = key;
      cell.value = value;
      if (cell.entries !== entries) this.#restore(left, getSlot());
    }
  }

  /**
   * Makes a parked run's callback begin by adding the request's record, if anything watches.
   * @param {unknown} store
   * @param {(...args: any[]) => any} callback
   * @returns {(...args: any[]) => any}
   */
  #recording(store, callback) {
    if (watchers.count === 0) return callback;
    const context = this.#prepare(getSlot(), store);
    return (...args) => {
      setSlot(context);
      return Reflect.apply(callback, null, args);
    };
  }

  #takeKey() {
    startCarrying();
    this.#key = new Key(native.keys.create(this));
  }

  /**
   * Takes back this storage's value alone: what other storages entered meanwhile stays.
   * @param {Context} context
   * @param {Context} outer
   */
  #restore(context, outer) {
    if (this.#toLabel !== null) context = withEntryFrom(context, RECORD, outer);
    enterForGood(withEntryFrom(context, this.#key, outer));
  }

  static {
    restore = (storage, context, outer) => storage.#restore(context, outer);
    labelRequests = (storage, toLabel) => {
      if (!(#key in Object(storage))) {
        throw invalidType('storage', "one of actx's AsyncLocalStorages", storage);
      }
      if (toLabel !== null) checkFunction(toLabel, 'toLabel');
      storage.#toLabel = toLabel;
    };
  }
}

class RunScope {
  /** @type {AsyncLocalStorage | undefined} */
  #storage;
  #outer;
  #inner;

  /**
   * @param {AsyncLocalStorage} storage
   * @param {Context} outer
   * @param {Context} inner
   */
  constructor(storage, outer, inner) {
    this.#storage = storage;
    this.#outer = outer;
    this.#inner = inner;
  }

  dispose() {
    const storage = this.#storage;
    if (storage === undefined) return;
    const context = getSlot();
    if (context === this.#inner) enterForGood(this.#outer);
    else restore(storage, context, this.#outer);
    this.#storage = this.#outer = this.#inner = undefined;
  }

  [Symbol.dispose]() {
    this.dispose();
  }
}

module.exports = { AsyncLocalStorage, labelRequests };
