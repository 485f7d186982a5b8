'use strict';
// Bounds the time that the doctor spends looking at reads. A light load is examined in full, and a
// heavy one by sample.

const { performance } = require('node:perf_hooks');
const { visits } = require('../requests');

const RECENT_MS = 60_000;
const SPELL_MS = 5;

/** @type {{ start: number, end: number, spent: number }[]} */
const spells = [];
const coverage = { isSampled: false };

/** @type {(start: number, end: number) => void} */
function noteSpell(start, end) {
  const last = spells.at(-1);
  if (last !== undefined && end - last.start < SPELL_MS) {
    last.end = end;
    last.spent += end - start;
    return;
  }
  spells.push({ start, end, spent: end - start });
  while (spells[0].end < end - RECENT_MS) spells.shift();
}

class Allowance {
  #refilled = performance.now();
  #share;
  #most;
  #left;

  /**
   * @param {number} most the milliseconds that may be spent at a stretch
   * @param {number} share of the time that passes, which is added to what is left
   */
  constructor(most, share) {
    this.#left = this.#most = most;
    this.#share = share;
  }

  get isSpent() {
    return this.#left <= 0;
  }

  /** @param {number} now */
  refill(now) {
    this.#left = Math.min(this.#most, this.#left + (now - this.#refilled) * this.#share);
    this.#refilled = now;
  }

  /**
   * Runs `work` outside any request, so that no route is charged for it.
   * @template T
   * @param {() => T} work
   * @returns {T}
   */
  spend(work) {
    const start = performance.now();
    try {
      return visits.exit(work);
    } finally {
      const end = performance.now();
      this.#left -= end - start;
      coverage.isSampled ||= this.isSpent;
      noteSpell(start, end);
    }
  }
}

// Routine work has allowances of its own, so that it cannot crowd out what is suspect.
const forStacks = { routine: new Allowance(200, 0.02), suspect: new Allowance(500, 0.03) };
const forVariables = { routine: new Allowance(1500, 0.02), suspect: new Allowance(3000, 0.08) };
const forPromises = new Allowance(300, 0.02);
const allowances = [...Object.values(forStacks), ...Object.values(forVariables), forPromises];

function refill() {
  const now = performance.now();
  for (const allowance of allowances) allowance.refill(now);
}

/** @type {(start: number, duration: number) => number} `start` counts from the epoch. */
function timeSpentWithin(start, duration) {
  const from = start - (Date.now() - performance.now());
  return spells
    .filter((spell) => spell.end > from && spell.start < from + duration)
    .reduce((total, { spent }) => total + spent, 0);
}

module.exports = { forStacks, forVariables, forPromises, coverage, refill, timeSpentWithin };
