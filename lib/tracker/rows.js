'use strict';
// Makes the rows of alive() and chain().

const native = require('../native').tracker;
const { ask } = require('./kinds');
const { matchHandles, earlierRows } = require('./loop-handles');
const { stackReader } = require('./stacks');

/**
 * @typedef {import('../../types/tracker').Resource} Resource
 * @typedef {import('../../types/tracker').Ancestor} Ancestor
 * @typedef {import('../../types/tracker').Gap} Gap
 * @typedef {import('./intake').Intake} Intake
 */

/**
 * @typedef {(id: number, type: number, triggerId: number, age: number, label: string | undefined,
 *   stackSerial: number, resource: object | undefined, depth: number) => void} AddRow
 */

const ROW_LENGTH = 6;

/**
 * Unpacks the batches of src/tracker/report.h.
 * @param {AddRow} addRow
 * @returns {(resources: (object | undefined)[], buffer: ArrayBuffer, labels: string[]) => void}
 */
const rowByRow = (addRow) => (resources, buffer, labels) => {
  const n = new Float64Array(buffer);
  for (let i = 0, at = 0; i < resources.length; i++, at += ROW_LENGTH) {
    addRow(n[at], n[at + 1], n[at + 2], n[at + 3], labels[i], n[at + 4], resources[i], n[at + 5]);
  }
};

/** @param {Intake} intake */
function listAlive(intake) {
  const { names, kinds } = intake.types;
  const stackOf = stackReader(intake.serial);
  /** @type {Resource[]} */
  const rows = [];
  /** @type {import('./loop-handles').Tracked[]} */
  const handles = [];
  /** @type {AddRow} */
  const addRow = (id, type, triggerId, age, label, stackSerial, resource) => {
    const kind = kinds[type];
    const row = {
      id,
      type: names[type],
      triggerId,
      age,
      label,
      holdsLoop: ask(kind.holdsLoop, resource, id) === true,
      detail: ask(kind.detail, resource, id),
      stack: stackOf(id, stackSerial),
    };
    rows.push(row);
    if (kind.uv !== undefined) handles.push({ kind: kind.uv, row, resource });
  };
  native.alive(intake.serial, rowByRow(addRow));
  const untracked = matchHandles(handles);
  // Once stopped, what is not in the table may as well have come later.
  return intake.running ? earlierRows(untracked, rows, intake.age()).concat(rows) : rows;
}

/**
 * @param {Intake} intake
 * @param {number} firstId
 */
function listChain(intake, firstId) {
  const stackOf = stackReader(intake.serial);
  /** @type {(Ancestor | Gap)[]} */
  const rows = [];
  /** @type {{ triggerId: number, depth: number } | undefined} */
  let effect;
  /** @type {AddRow} */
  const addRow = (id, type, triggerId, age, label, stackSerial, _resource, depth) => {
    if (effect !== undefined && effect.triggerId !== id) {
      rows.push({ gap: true, skipped: effect.depth - depth - 1 || undefined });
    }
    const stack = stackOf(id, stackSerial);
    rows.push({ id, type: intake.types.names[type], triggerId, age, label, stack });
    effect = { triggerId, depth };
  };
  native.chain(intake.serial, rowByRow(addRow), firstId);
  // Ids 0 and 1 stand for Node itself and the main script.
  if (effect !== undefined && effect.triggerId > 1) rows.push({ gap: true, skipped: undefined });
  return rows;
}

module.exports = { listAlive, listChain };
