'use strict';
// Joins the tracked resources with what libuv knows: its handles say whether they hold the loop and
// where they point, and those that match no resource were opened before the tracker started.

const native = require('../native').tracker;
const { ask, handleOf } = require('./kinds');

/**
 * @typedef {import('../../types/tracker').Resource} Resource
 * @typedef {{ kind: string, row: Resource, resource: object | undefined }} Tracked
 * @typedef {{ kind: string, key: number, holdsLoop: number, closing: number, listening: number,
 *   detail: string }} Handle
 */

/** @type {Record<string, string>} */
const TYPE_OF = {
  tcp: 'TCPWRAP',
  pipe: 'PIPEWRAP',
  tty: 'TTYWRAP',
  udp: 'UDPWRAP',
  process: 'PROCESSWRAP',
  signal: 'SIGNALWRAP',
  fs_event: 'FSEVENTWRAP',
  fs_poll: 'STATWATCHER',
};
const KEYLESS = ['signal', 'fs_event', 'fs_poll'];

/** @param {object} resource */
const keyOf = (resource) => handleOf(resource).pid ?? handleOf(resource).fd;

/**
 * Fills in the rows of the tracked handles, and returns libuv's other handles.
 * @param {Tracked[]} tracked oldest first
 */
function matchHandles(tracked) {
  /** @type {Set<Handle>} */
  const untracked = new Set(native.handles());
  /** @type {Map<string, Handle[]>} */
  const byKey = new Map();
  for (const handle of untracked) {
    const key = `${handle.kind} ${handle.key}`;
    if (!byKey.get(key)?.push(handle)) byKey.set(key, [handle]);
  }
  // Handles with one key pair off from the newest, since any that is not tracked is older.
  for (const { kind, row, resource } of tracked.toReversed()) {
    const key = KEYLESS.includes(kind) ? -1 : Math.max(ask(keyOf, resource, row.id) ?? -1, -1);
    const handle = byKey.get(`${kind} ${key}`)?.pop();
    if (handle === undefined) continue;
    untracked.delete(handle);
    row.holdsLoop = handle.holdsLoop === 1;
    row.detail ??= handle.detail || undefined;
  }
  return [...untracked].filter((handle) => !handle.closing);
}

/**
 * @param {Handle[]} untracked
 * @param {Resource[]} tracked
 * @param {number} age
 */
function earlierRows(untracked, tracked, age) {
  /** @type {Resource[]} */
  const rows = [];
  /** @type {(type: string, holdsLoop: boolean, detail?: string) => void} */
  const add = (type, holdsLoop, detail) => {
    rows.push({
      id: 0,
      type,
      triggerId: 0,
      age,
      label: undefined,
      holdsLoop,
      detail,
      stack: undefined,
    });
  };
  /** @type {Record<string, number>} */
  const held = { Timeout: 0, Immediate: 0, MESSAGEPORT: 0, WORKER: 0 };
  for (const { type, holdsLoop } of tracked) if (holdsLoop && type in held) held[type]++;

  /** @type {Record<string, number>} How many of libuv's handles the rows so far account for. */
  const explained = { timer: 0, async: Math.min(held.WORKER, 1), poll: 0 };
  for (const name of process.getActiveResourcesInfo()) {
    const type = name === 'MessagePort' ? 'MESSAGEPORT' : name;
    // Node's timers share one handle, and so do its workers. Each port has its own.
    if (type === 'Timeout') explained.timer = 1;
    if (type === 'MESSAGEPORT') explained.async++;
    if (type in held && held[type]-- <= 0) add(type, true);
  }
  for (const { kind, holdsLoop, listening, detail } of untracked) {
    if (kind in TYPE_OF) {
      const type = listening ? TYPE_OF[kind].replace('WRAP', 'SERVERWRAP') : TYPE_OF[kind];
      add(type, holdsLoop === 1, detail || undefined);
    } else if (holdsLoop && kind in explained && explained[kind]-- <= 0) {
      add(`uv_${kind}`, true, detail || undefined);
    }
  }
  return rows;
}

module.exports = { matchHandles, earlierRows };
