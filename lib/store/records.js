'use strict';
// While something watches, a labelled storage puts a record of its request in each frame it makes.
// C keeps the label for as long as that record lives: see src/store/records.h.

const native = require('../native');
const { RECORD, find, withEntry } = require('./frame');
const { getSlot, cellCarrier } = require('./slot');

/** @typedef {import('./frame').Context} Context */

class RequestRecord {
  /** @param {string} label */
  constructor(label) {
    this.label = label;
    /** @type {number} Names the record in C, for as long as this object lives. */
    this.id = native.records.create(this, label);
  }
}

const watchers = { count: 0, ofRequests: 0 };
let warned = false;

/** @type {Map<string, RequestRecord>} Shared by requests, while nothing needs to tell them apart. */
const recordsByLabel = new Map();
const SHARED_RECORDS_MAX = 1000;

/**
 * Makes labelled storages keep records, until the function that this returns is called.
 * @param {'requests' | 'labels'} [subject] what the caller has to tell apart
 * @returns {() => void}
 */
function watchRecords(subject = 'requests') {
  native.records.locate(RECORD, cellCarrier?.cell);
  cellCarrier?.followCallbacks();
  /** @param {number} change */
  const count = (change) => {
    watchers.count += change;
    if (subject === 'requests') watchers.ofRequests += change;
    recordsByLabel.clear();
  };
  count(1);
  let watching = 1;
  return () => {
    count(-watching);
    watching = 0;
  };
}

/** @param {string} label */
function recordFor(label) {
  if (watchers.ofRequests > 0) return new RequestRecord(label);
  let record = recordsByLabel.get(label);
  if (record !== undefined) return record;
  if (recordsByLabel.size === SHARED_RECORDS_MAX) recordsByLabel.clear();
  recordsByLabel.set(label, (record = new RequestRecord(label)));
  return record;
}

/** @param {Context} context */
function recordIn(context) {
  return /** @type {RequestRecord | undefined} */ (find(context, RECORD)?.value);
}

function currentRecord() {
  return recordIn(getSlot());
}

/** @type {(toLabel: (store: any) => unknown, store: unknown) => string | undefined} */
function labelOf(toLabel, store) {
  try {
    const label = store === undefined ? undefined : toLabel(store);
    return label == null ? undefined : String(label);
  } catch (error) {
    // Watching a program must not change what it does.
    if (!warned) process.emitWarning(`A label function threw: ${error}`, { code: 'ACTX_LABEL' });
    warned = true;
    return undefined;
  }
}

/**
 * A store with the label that is already current, such as a nested span's, is the same request.
 * @param {Context} context
 * @param {(store: any) => unknown} toLabel
 * @param {unknown} store
 * @returns {Context}
 */
function withRecordFor(context, toLabel, store) {
  const label = labelOf(toLabel, store);
  if (label === recordIn(context)?.label) return context;
  return withEntry(context, RECORD, label === undefined ? undefined : recordFor(label));
}

module.exports = { watchers, watchRecords, currentRecord, withRecordFor };
