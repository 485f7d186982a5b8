'use strict';
// A *site* is one stack that leads to a storage. Looking at variables takes a millisecond, so a
// site that has shown nothing wrong is looked at more and more rarely.

const { isProgram, programStack, usersPlace } = require('../places');
const { callSites, toFrames, toStarts } = require('./call-sites');
const { withStack } = require('./debugger');
const { forStacks, forVariables } = require('./effort');
const { whoIsServed } = require('./serving');

const DEPTH = 16;
const SITES_MAX = 10_000;
const FIRST_LOOKS = 4;

/** @typedef {import('./serving').Serving} Serving */

class Site {
  isFaulty = false;
  /** @type {Serving | undefined} Kept from a look, where later calls need its lines. */
  handOver;
  /** When the store that was last read here was entered. */
  lastEntry = 0;
  #calls = { routine: 0, suspect: 0 };

  /** @param {NodeJS.CallSite[]} sites */
  constructor(sites) {
    this.stack = programStack(toFrames(sites));
    this.place = usersPlace(this.stack);
    /** Where the functions that await this one begin. */
    this.awaiters = programStack(toStarts(sites.filter((site) => site.isAsync())));
    const outermost = sites.findLast(
      (site) => !site.isAsync() && isProgram(site.getFileName() ?? ''),
    );
    /** Whether the engine called it for an await, as a thenable's method. */
    this.isInThen = /(^|\.)then$/.test(outermost?.getFunctionName() ?? '');
  }

  /**
   * @param {boolean} isSuspect
   * @param {import('../requests').Request | undefined} presumed
   * @returns {Serving | undefined} if it was this call's turn to be looked at
   */
  look(isSuspect, presumed) {
    const calls = isSuspect ? ++this.#calls.suspect : ++this.#calls.routine;
    if (!this.isFaulty && calls > FIRST_LOOKS && (calls & (calls - 1)) !== 0) return undefined;
    const allowance = isSuspect || this.isFaulty ? forVariables.suspect : forVariables.routine;
    if (allowance.isSpent) return undefined;
    return allowance.spend(() => withStack((frames) => whoIsServed(frames, presumed)));
  }
}

/** @type {Map<number, Site>} */
const known = new Map();

/** @param {NodeJS.CallSite[]} sites */
function siteFor(sites) {
  let hash = 0;
  for (const site of sites) {
    hash = Math.imul(hash ^ site.getPosition(), 0x01000193) ^ (site.getFileName()?.length ?? 0);
    hash = Math.imul(hash ^ (hash >>> 15), 0x01000193);
  }
  if (known.size >= SITES_MAX) known.clear();
  if (!known.has(hash)) known.set(hash, new Site(sites));
  return /** @type {Site} */ (known.get(hash));
}

/**
 * @param {Function} method the storage's, which is on the stack
 * @param {boolean} isSuspect
 * @returns {Site | undefined} unless there is no time left, or none of the user's code is calling
 */
function currentSite(method, isSuspect) {
  const allowance = isSuspect ? forStacks.suspect : forStacks.routine;
  if (allowance.isSpent) return undefined;
  const site = allowance.spend(() => siteFor(callSites(DEPTH, method)));
  return site.place && site;
}

module.exports = { Site, currentSite };
