'use strict';
// Bounds the time that the doctor spends looking at reads. A light load is examined in full, and a
// heavy one by sample.

const { performance } = require('node:perf_hooks');
const { visits } = require('../requests');

const RECENT_MS = 60_000;
const SPELL_MIN_MS = 0.5;

/** @type {{ end: number, duration: number }[]} */
const spells = [];
const coverage = { isSampled: false };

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
      if (end - start >= SPELL_MIN_MS) spells.push({ end, duration: end - start });
      while (spells[0]?.end < end - RECENT_MS) spells.shift();
    }
  }
}

// Routine work has allowances of its own, so that it cannot crowd out what is suspect.
const forStacks = { routine: new Allowance(200, 0.02), suspect: new Allowance(500, 0.03) };
const forVariables = { routine: new Allowance(1500, 0.02), suspect: new Allowance(3000, 0.08) };
const allowances = [forStacks, forVariables].flatMap(Object.values);

function refill() {
  const now = performance.now();
  for (const allowance of allowances) allowance.refill(now);
}

/** @type {(start: number, duration: number) => number} `start` counts from the epoch. */
function timeSpentWithin(start, duration) {
  const from = start - (Date.now() - performance.now());
  let total = 0;
  for (const spell of spells) {
    const overlap =
      Math.min(spell.end, from + duration) - Math.max(spell.end - spell.duration, from);
    total += Math.max(0, overlap);
  }
  return total;
}

module.exports = { forStacks, forVariables, coverage, refill, timeSpentWithin };
