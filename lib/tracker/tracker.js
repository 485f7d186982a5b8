'use strict';

const errors = require('../errors');
const native = require('../native').tracker;
const { watchRecords } = require('../store/records');
const { Intake } = require('./intake');
const { listAlive, listChain } = require('./rows');
const { openTrace } = require('./trace-file');

/** @typedef {import('../../types/tracker').TrackerOptions} TrackerOptions */

const DEFAULT_MAX_RESOURCES = 2 ** 22;

/** @param {TrackerOptions} options */
function checkOptions(options) {
  errors.checkObject(options, 'options');
  const { promises = false, stacks = false, maxResources = DEFAULT_MAX_RESOURCES } = options;
  const { only, trace, onError } = options;
  errors.checkBoolean(promises, 'options.promises');
  if (typeof stacks !== 'boolean' && stacks !== 'handles') {
    throw errors.invalidType('options.stacks', "a boolean or 'handles'", stacks);
  }
  errors.checkRange(maxResources, 'options.maxResources', 1, 2 ** 30);
  if (trace !== undefined) errors.checkString(trace, 'options.trace');
  if (trace === '' || trace?.includes('\0')) {
    throw errors.invalidValue('options.trace', 'must be a path', trace);
  }
  if (onError !== undefined) errors.checkFunction(onError, 'options.onError');
  if (only !== undefined && only !== 'handles') {
    throw errors.invalidValue('options.only', "must be 'handles'", only);
  }
  if (only !== undefined && (promises || trace !== undefined)) {
    throw errors.invalidValue('options.only', 'cannot be combined with promises or trace', only);
  }
  return { promises, stacks, only, maxResources, trace, onError };
}

class Tracker {
  #options;
  /** @type {Intake} The run in progress, or else the last. */
  #intake;
  /** @type {(() => void) | undefined} */
  #stopRecords;
  /** @type {(() => void) | undefined} */
  #closeTrace;

  /** @param {TrackerOptions} options */
  constructor(options) {
    this.#options = checkOptions(options);
    // A run in which nothing happened answers until there is a real one.
    this.#intake = new Intake(this.#options);
    this.#intake.stop();
  }

  start() {
    if (this.#intake.running) return this;
    const { trace, onError } = this.#options;
    const last = this.#intake;
    this.#intake = new Intake(this.#options);
    native.discard(last.serial);
    this.#stopRecords = watchRecords();
    this.#intake.listen();
    if (trace !== undefined) this.#closeTrace = openTrace(this.#intake, trace, onError);
    return this;
  }

  stop() {
    const intake = this.#intake;
    if (!intake.running) return this;
    const closeTrace = this.#closeTrace;
    this.#closeTrace = undefined;
    this.#stopRecords?.();
    intake.stop();
    closeTrace?.();
    return this;
  }

  [Symbol.dispose]() {
    this.stop();
  }

  stats() {
    this.#intake.settle();
    const { serial, types } = this.#intake;
    /** @type {[string, import('../../types/tracker').TypeStats][]} */
    const entries = native
      .types(serial)
      .map((/** @type {any} */ row, /** @type {number} */ i) => [types.names[i], row]);
    const seen = entries.filter(([, row]) => row.created + row.callbacks > 0);
    return { ...Object.fromEntries(seen), loop: native.loop(serial) };
  }

  labels() {
    this.#intake.settle();
    return Object.fromEntries(native.labels(this.#intake.serial));
  }

  alive() {
    this.#intake.settle();
    return listAlive(this.#intake);
  }

  /** @param {number} id */
  chain(id) {
    errors.checkRange(id, 'id', 0, Number.MAX_SAFE_INTEGER);
    this.#intake.flush();
    return listChain(this.#intake, id);
  }

  usage() {
    this.#intake.flush();
    const usage = native.usage(this.#intake.serial);
    usage.droppedStacks += this.#intake.stacks?.skipped ?? 0;
    return usage;
  }
}

/** @param {TrackerOptions} [options] */
function createTracker(options = {}) {
  return new Tracker(options);
}

module.exports = { createTracker };
