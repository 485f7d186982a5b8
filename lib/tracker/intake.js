'use strict';
// Writes async events into a buffer, in the format of src/tracker/ledger.h, and hands it to C when
// it is full and once each turn of the loop.

const native = require('../native').tracker;
const { currentRecord } = require('../store/records');
const { createHook } = require('./hook');
const { ask, leadsToHandle } = require('./kinds');
const { FIRST_PROMISE_ID } = require('./promise-ids');
const { Stacks } = require('./stacks');
const { Types, PROMISE, TICK } = require('./types');

const [INIT, BEFORE, AFTER, END, REQUEST] = [0, 1, 2, 3, 4];
const KIND_BITS = 3;
const EVENT_LENGTH = 4;
const BUFFER_LENGTH = 2048 * EVENT_LENGTH;
const TICKS_MASK = 255;
/** Stands in for a tick, which always runs and so need not be watched. */
const IMMORTAL = {};

const { hrtime } = process;

/** The clock of uv_hrtime(), in nanoseconds. */
function now() {
  const time = hrtime();
  return time[0] * 1e9 + time[1];
}

class Intake {
  #events = new Float64Array(BUFFER_LENGTH);
  #length = 0;
  /** @type {unknown[]} The resource of each init, for C to watch if it outlives the batch. */
  #objects = new Array(BUFFER_LENGTH / EVENT_LENGTH).fill(IMMORTAL);
  #objectCount = 0;
  /** @type {object[]} Keeps the batch's records, and so their ids, until C has read them. */
  #records = [];
  /** @type {object | undefined} */
  #record;
  /** The ids of recent ticks, each at its low bits. */
  #ticks = new Float64Array(TICKS_MASK + 1);
  #began = now();
  #hook;
  #destroyHook;

  /** @param {{ promises: boolean, stacks: boolean | 'handles', only?: 'handles', maxResources: number }} options */
  constructor({ promises, stacks, only, maxResources }) {
    this.stacks = stacks === false ? undefined : new Stacks(this, stacks === 'handles');
    this.running = true;
    /** @type {number} Names this run in C. */
    this.serial = native.start(this, maxResources, () => this.flush());
    this.types = new Types(this.serial, () => this.#destroyHook.enable());

    /** @param {number} id */
    const end = (id) => this.#write(END, id, 0);
    this.#destroyHook = createHook({ destroy: end, trackPromises: false });
    this.#hook = createHook(
      only === 'handles'
        ? { init: this.#initIfHandle.bind(this), trackPromises: false }
        : {
            init: (id, type, triggerId, resource) => this.#init(id, type, triggerId, resource),
            before: (id) => this.#before(id),
            after: (id) => this.#write(AFTER, id, now()),
            promiseResolve: promises ? end : undefined,
            trackPromises: promises,
          },
    );
  }

  listen() {
    this.#hook.enable();
  }

  /** Milliseconds since this run began. */
  age() {
    return (now() - this.#began) / 1e6;
  }

  /** @type {(code: number, id: number, time: number) => void} */
  #write(code, id, time) {
    while (this.#length === BUFFER_LENGTH) this.flush();
    const at = this.#length;
    this.#events[at] = code;
    this.#events[at + 1] = id;
    this.#events[at + 2] = time;
    this.#length = at + EVENT_LENGTH;
  }

  /** @type {(id: number, name: string, triggerId: number, resource: object) => void} */
  #init(id, name, triggerId, resource) {
    // A hook that is disabled from inside another is still told of the event in progress.
    if (!this.running) return;
    const type =
      name === 'PROMISE'
        ? PROMISE
        : name === 'TickObject'
          ? TICK
          : this.types.numberOf(name, resource);
    // The record must be in the same batch.
    while (this.#length >= BUFFER_LENGTH - EVENT_LENGTH) this.flush();
    const record = currentRecord();
    if (record !== this.#record) this.#changeRecord(record);
    // Reading the clock would be much of a promise's cost, so it takes the next reading.
    this.#write((type << KIND_BITS) | INIT, id, type === PROMISE ? 0 : now());
    this.#events[this.#length - 1] = triggerId;
    if (type === TICK) this.#ticks[id & TICKS_MASK] = id;
    else this.#objects[this.#objectCount] = resource;
    this.#objectCount++;
    this.stacks?.capture(id, this.types.kinds[type], resource);
  }

  /** @type {(id: number, name: string, triggerId: number, resource: object) => void} */
  #initIfHandle(id, name, triggerId, resource) {
    if (!leadsToHandle(name, resource)) return;
    this.#init(id, name, triggerId, resource);
    // No `after` will end it, and it is wanted only as a cause.
    if (name === 'TickObject') this.#write(END, id, 0);
  }

  /**
   * When one tick directly follows another, or one promise job another, no time passes in between.
   * @param {number} id
   */
  #before(id) {
    const events = this.#events;
    const last = this.#length - EVENT_LENGTH;
    let followsAtOnce = false;
    if (last >= 0 && events[last] === AFTER) {
      const lastId = events[last + 1];
      followsAtOnce =
        id >= FIRST_PROMISE_ID
          ? lastId >= FIRST_PROMISE_ID
          : this.#ticks[id & TICKS_MASK] === id && this.#ticks[lastId & TICKS_MASK] === lastId;
    }
    this.#write(BEFORE, id, followsAtOnce ? events[last + 2] : now());
  }

  /** @param {{ id: number } | undefined} record */
  #changeRecord(record) {
    this.#write(REQUEST, record === undefined ? 0 : record.id, 0);
    if (record !== undefined) this.#records.push(record);
    this.#record = record;
  }

  flush() {
    if (this.#length === 0) return;
    const needsSweep =
      this.running && native.drain(this.serial, this.#events, this.#length, this.#objects);
    this.#length = 0;
    this.#record = undefined;
    const objectCount = this.#objectCount;
    this.#objectCount = 0;
    for (let i = 0; i < objectCount; i++) {
      if (this.#objects[i] !== IMMORTAL) this.#objects[i] = IMMORTAL;
    }
    if (this.#records.length > 0) this.#records = [];
    try {
      if (needsSweep) this.#sweep();
    } catch {
      // Out of memory or stack, inside a hook. A later sweep does the work.
    }
  }

  #sweep() {
    const { kinds } = this.types;
    /** @type {(resources: unknown[], buffer: ArrayBuffer) => number[]} */
    const findEnded = (resources, buffer) => {
      const pairs = new Float64Array(buffer);
      const ended = [];
      for (let i = 0; i < resources.length; i++) {
        const id = pairs[2 * i];
        if (ask(kinds[pairs[2 * i + 1]].hasEnded, resources[i], id) === true) ended.push(id);
      }
      return ended;
    };
    native.sweep(this.serial, findEnded);
  }

  /** Brings C's table up to date with everything that has happened. */
  settle() {
    this.flush();
    this.#sweep();
  }

  stop() {
    this.#hook.disable();
    this.#destroyHook.disable();
    this.settle();
    this.running = false;
    native.stop(this.serial);
  }
}

module.exports = { Intake };
