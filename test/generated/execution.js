'use strict';
// One run of one generated program, with the storages, hooks and channels that it uses.

const { builtinUsesFrames } = require('../support/parity');
const { Model, UNSETTLED } = require('./model');
const statements = require('./statements');

const STORAGES = 5;
const builtin = { ...require('node:async_hooks'), ...require('node:diagnostics_channel') };
const idle = () => {};
const react = (message) => message.react?.();

/** With a subscriber, no Node skips the stores that are bound to it. */
function subscribedChannel(api) {
  const tracing = api.tracingChannel('generated');
  if (!tracing.start.hasSubscribers) tracing.subscribe({ start: idle, error: react });
  return tracing;
}

/** @type {Record<string, any> | undefined} Held for good: Node 20 drops a channel that is not. */
let channels;

class Execution {
  model = new Model();
  builtinUsesFrames = builtinUsesFrames;
  registers = [];
  reads = 0;
  faults = [];

  #defaults = new Map();
  #hooks = new Map();
  #bound = new Set();
  #boundEntries = [];
  #retired = [];
  #values = 0;
  #pending = 0;
  #finish = idle;
  #shared;
  #mixesBuiltins;

  /** @param {any} api actx, or the built-in in its place to test the model */
  constructor(api, features) {
    this.apis = { ours: api, theirs: builtin };
    this.#mixesBuiltins = features.includes('builtins');
    this.storages = Array.from({ length: STORAGES }, (_, index) => {
      const { AsyncLocalStorage } = this.#mixesBuiltins && index % 2 === 1 ? builtin : api;
      if (AsyncLocalStorage === builtin.AsyncLocalStorage) return new AsyncLocalStorage();
      const defaultValue = index === 2 ? 'default' : undefined;
      const storage = new AsyncLocalStorage({ defaultValue });
      this.#defaults.set(storage, defaultValue);
      if (index === 0 && features.includes('labels')) api.labelRequests(storage, (n) => n % 3);
      return storage;
    });
    if (features.includes('channels')) {
      this.tracing = channels ??= {
        ours: subscribedChannel(api),
        theirs: subscribedChannel(builtin),
      };
    }
  }

  isBuiltin = (storage) => !this.#defaults.has(storage);

  newValue() {
    return ++this.#values;
  }

  /** Whether the storage would follow the documentation in this call: see parity/differences/. */
  isSettled(storage, method) {
    if (!this.isBuiltin(storage)) return true;
    if (!builtinUsesFrames || storage[method] === undefined) return false;
    return method !== 'exit' || this.model.read(storage) !== undefined;
  }

  perform(body) {
    for (const statement of body) statements[statement.op](this, statement);
  }

  check() {
    for (const [index, storage] of this.storages.entries()) {
      const expected = this.model.read(storage, this.#defaults.get(storage));
      if (expected === UNSETTLED) continue;
      const actual = storage.getStore();
      this.reads++;
      if (actual !== expected) this.faults.push(`Storage ${index} read ${actual}, not ${expected}`);
    }
  }

  /** Returns a callback that the program waits for, and that the model runs in today's context. */
  pending(callback, calls = 1) {
    const inContext = this.model.capture();
    this.#pending += calls;
    return () => {
      try {
        inContext(callback);
      } finally {
        if (--this.#pending === 0) this.#finish();
      }
    };
  }

  /** One promise that many contexts wait for. */
  sharedPromise() {
    return (this.#shared ??= new Promise((resolve) => setImmediate(resolve)));
  }

  disable(index) {
    const storage = this.storages[index];
    storage.disable();
    this.model.disable(storage);
    // What one of Node's reads after this is not what the documentation says.
    if (this.isBuiltin(storage)) {
      this.#retired.push(storage);
      this.storages[index] = new builtin.AsyncLocalStorage();
    }
  }

  toggleHook(side, kind) {
    const api = this.#mixesBuiltins ? this.apis[side] : this.apis.ours;
    const name = `${side} ${kind}`;
    this.#hooks.get(name)?.disable();
    if (this.#hooks.delete(name)) return;
    const read = () => void this.storages.forEach((storage) => storage.getStore());
    const run = () => void this.storages[0].run('hook', read);
    const options = {
      init: { init: idle },
      all: { init: idle, before: idle, after: idle, destroy: idle, promiseResolve: idle },
      reading: { init: read, before: read, after: read, promiseResolve: read },
      running: { init: run, before: run, after: run },
      noPromises: { init: idle, after: idle, trackPromises: false },
    };
    this.#hooks.set(name, api.createHook(options[kind]).enable());
  }

  toggleBinding(side, storage) {
    const { start } = this.tracing[side];
    if (this.#bound.delete(storage)) return start.unbindStore(storage);
    this.#bound.add(storage);
    start.bindStore(storage, () => {
      const value = this.newValue();
      this.#boundEntries.push([storage, value]);
      return value;
    });
  }

  /** What the channel call that has just begun must have entered. */
  takeBoundEntries() {
    const entries = this.#boundEntries.splice(0);
    if (entries.length !== this.#bound.size) this.faults.push('A transform was not called once');
    return entries;
  }

  /** Resolves once all the program's work is done, and its caller has been seen to be untouched. */
  async execute(program) {
    await new Promise((resolve) => {
      this.#finish = resolve;
      statements.later(this, { via: 'immediate', body: program });
    });
    this.check();
    for (const hook of this.#hooks.values()) hook.disable();
    for (const storage of this.#bound) this.tracing.ours.start.unbindStore(storage);
    // Without this, Node's storages pile up.
    for (const storage of [...this.storages, ...this.#retired].filter(this.isBuiltin))
      storage.disable();
  }
}

/** Runs what an `unhandled` statement put on its error. Any other error is a real one. */
function lastResort(error) {
  if (error?.react === undefined) throw error;
  error.react();
}

/** Resolves to the number of `reads` that were checked, and the `faults` among them. */
async function execute(api, features, program) {
  const stopWatching =
    features.includes('labels') && require('../../lib/store/records').watchRecords();
  process.on('uncaughtException', lastResort).on('unhandledRejection', lastResort);
  const execution = new Execution(api, features);
  await execution.execute(program);
  process.off('uncaughtException', lastResort).off('unhandledRejection', lastResort);
  if (stopWatching) stopWatching();
  return { reads: execution.reads, faults: execution.faults };
}

module.exports = { STORAGES, execute };
