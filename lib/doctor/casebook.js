'use strict';
// Collects the program's messages, in the doctor's own process, and makes the report's data.

const { toFinding } = require('./finding');
const { isProgram, isUsers, toSource } = require('./places');
const { foldRoutes } = require('./routes');

const GROUPS_MAX = 1000;
const REQUESTS_MAX = 10;
const WORST_FIRST = ['crossed', 'lost', 'blocked', 'held'];
const LOADER = /^node:internal\/(modules|bootstrap\/realm)/;

/** @typedef {import('./finding').Finding} Finding */
/** @typedef {Finding & { count: number, requests: string[], totalDuration?: number }} Group */
/** @typedef {import('../../types/watch').Block & { isMapped?: boolean }} Block */

/** @param {Finding} finding */
function keyOf({ kind, cause, place, via, stack }) {
  // Reads all pass through one logger, and a hot loop is caught at any of its lines.
  const users = stack.filter(({ file }) => isUsers(file));
  const lines =
    kind === 'held' ? [place] : [place, users[1], via.find(({ role }) => role !== 'enterWith')];
  const where =
    kind === 'blocked'
      ? [place?.file, place?.function || place?.line]
      : lines.map((line) => line && [line.file, line.line]);
  return JSON.stringify([kind, cause, where]);
}

/** @param {import('./places').Place[]} frames */
function isLoading(frames) {
  const innermost = frames.find(({ file }) => isProgram(file) || LOADER.test(file));
  return frames.some(({ file }) => LOADER.test(file)) && !isUsers(innermost?.file ?? '');
}

class Casebook {
  /** @type {Map<string, Group>} */
  #groups = new Map();
  /** @type {Map<number, Block & { event: string }>} Those that only the watchdog has told of. */
  #unconfirmed = new Map();
  /** @type {Partial<Block> | undefined} */
  #nativeCall;
  /** @type {Finding[]} */
  #held = [];
  /** @type {Record<string, number>} */
  #loopTime = {};
  #traffic = { requests: 0, sampled: false };
  #confirmedUntil = 0;
  #listenedAt = 0;
  #dropped = 0;
  #threshold;

  /** @param {number} threshold */
  constructor(threshold) {
    this.#threshold = threshold;
  }

  /** @param {any} message */
  take(message) {
    const { event } = message;
    if (event === 'finding') this.#add(message.finding);
    else if (event === 'blocked' || event === 'unblocked') this.#suspect(message);
    else if (event === 'block') this.#confirm(message);
    else if (event === 'nativeCall') this.#nativeCall = message.call;
    else if (event === 'held') this.#held = message.findings;
    else if (event === 'loopTime') this.#loopTime = message.loopTime;
    else if (event === 'traffic') this.#traffic = message;
    else if (event === 'listening' && this.#listenedAt === 0) this.#endStartUp(message.at);
  }

  /** @param {number} at Before a server listens, no request can be kept waiting. */
  #endStartUp(at) {
    this.#listenedAt = at;
    for (const [key, { kind }] of this.#groups) if (kind === 'blocked') this.#groups.delete(key);
  }

  /** @param {Block & { event: string, id: number }} line from the watchdog's own thread */
  #suspect(line) {
    if (line.start >= this.#confirmedUntil) this.#unconfirmed.set(line.id, line);
  }

  /** @param {Block} block */
  #confirm(block) {
    // Each line works out the time of day afresh, so one block's starts differ a little.
    this.#confirmedUntil = block.start + this.#threshold / 2;
    for (const [id, { start }] of this.#unconfirmed) {
      if (start < this.#confirmedUntil) this.#unconfirmed.delete(id);
    }
    this.#addBlock(block, true);
  }

  /** @type {(block: Block, ended: boolean) => void} */
  #addBlock(block, ended) {
    const { start, label, duration, isMapped } = block;
    const isNative = block.stack.length === 0;
    const frames = isNative ? block.resumedAt : block.stack;
    if (duration < this.#threshold) return;
    if (ended && label === null) {
      const isUsersWork = frames.some(({ file }) => isUsers(file)) && !isLoading(frames);
      if (start <= this.#listenedAt || !isUsersWork) return;
    }
    const stack = frames.filter(({ file }) => isProgram(file));
    this.#add(
      toFinding({
        kind: 'blocked',
        cause: isNative ? 'nativeCall' : 'computation',
        request: label,
        duration: Math.round(duration),
        ended,
        stack: isMapped ? stack : stack.map(toSource),
      }),
    );
  }

  /** @param {Finding} finding */
  #add(finding) {
    const key = keyOf(finding);
    const known = this.#groups.get(key);
    if (known === undefined && this.#groups.size >= GROUPS_MAX) {
      this.#dropped++;
      return;
    }
    const { request, duration } = finding;
    const group = known ?? { ...finding, count: 0, requests: [] };
    this.#groups.set(key, group);
    group.count++;
    if (
      request !== null &&
      group.requests.length < REQUESTS_MAX &&
      !group.requests.includes(request)
    ) {
      group.requests.push(request);
    }
    if (duration === undefined) return;
    group.totalDuration = (group.totalDuration ?? 0) + duration;
    if (duration > (group.duration ?? 0) || !finding.ended) Object.assign(group, finding);
  }

  /** Call once, when the program has ended. */
  close() {
    for (const block of this.#unconfirmed.values()) {
      const ended = block.event === 'unblocked';
      this.#addBlock(ended ? block : { ...block, ...this.#nativeCall }, ended);
    }
    for (const finding of this.#held) this.#add(finding);
    const findings = [...this.#groups.values()].sort(
      (a, b) =>
        WORST_FIRST.indexOf(a.kind) - WORST_FIRST.indexOf(b.kind) ||
        (b.totalDuration ?? b.count) - (a.totalDuration ?? a.count),
    );
    const { requests, sampled } = this.#traffic;
    const loopTime = foldRoutes(this.#loopTime);
    return { requests, sampled, findings, dropped: this.#dropped, loopTime };
  }
}

module.exports = { Casebook };
