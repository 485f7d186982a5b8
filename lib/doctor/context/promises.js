'use strict';
// A callback that settles a promise names no request, but the promise does: it served the request
// that made the promise. That is known only once the promise settles, so the read waits until then.

const { promiseFeed } = require('../../store/feed');
const { AsyncLocalStorage } = require('../../store/storage');
const { report } = require('../outbox');
const { isOwn, programStack, usersPlace } = require('../places');
const { currentVisit, nextMoment } = require('../requests');
const { callSites, toFrames } = require('./call-sites');
const { forPromises } = require('./effort');
const { faultIn, evidenceAgainst } = require('./verdict');

// Hooks slow every await, so they stay on for this many promises after each sign of such a callback.
const PROMISES_MAX = 20_000;
const MAKES_RESOLVER = /^(Promise|withResolvers)$/;

/** @typedef {import('../requests').Request} Request */
/** @typedef {import('../places').Place} Place */
/**
 * @typedef {object} Waiting
 * @property {import('./verdict').Read} read
 * @property {Place | undefined} resource
 * @property {number} moment
 * @property {boolean} isDecided
 */

/** Holds the latest read of a chain of callbacks. */
const waiting = new AsyncLocalStorage();
/** @type {WeakMap<object, { request?: Request, moment: number, sites: NodeJS.CallSite[] }>} */
const makers = new WeakMap();
let promisesLeft = 0;

/** @param {string} file */
const isHook = (file) => isOwn(file) || file === 'node:internal/promise_hooks';

/** @type {(promise: object, parent: unknown) => void} */
function init(promise, parent) {
  if (parent !== undefined) return;
  if (--promisesLeft === 0) promiseFeed.listen('doctor', undefined);
  if (forPromises.isSpent) return;
  const request = currentVisit()?.request;
  forPromises.spend(() => {
    const top = callSites(4, init).find((site) => !isHook(site.getFileName() ?? ''));
    if (top?.getFileName() || !MAKES_RESOLVER.test(top?.getFunctionName() ?? '')) return;
    makers.set(promise, { request, moment: nextMoment(), sites: callSites(8, init) });
  });
}

/** @param {object} promise */
function settled(promise) {
  const suspect = /** @type {Waiting | undefined} */ (waiting.getStore());
  const maker = suspect && !suspect.isDecided ? makers.get(promise) : undefined;
  if (suspect === undefined || maker === undefined || maker.moment > suspect.moment) return;
  const { read, resource } = suspect;
  const { request } = maker;
  // Code that settles a promise of its own serves itself, whoever else it lets go on.
  if (request === read.visit?.request) suspect.isDecided = true;
  if (suspect.isDecided || request === undefined) return;
  process.nextTick(() => {
    if (suspect.isDecided || faultIn(read, request) === undefined) return;
    suspect.isDecided = true;
    const { callback, caller } = read.site.handOver ?? {};
    const made = usersPlace(programStack(toFrames(maker.sites)));
    report(evidenceAgainst(read, request, { callback, caller, promise: made, resource }));
    notePromises();
  });
}

/** @type {(hook: (promise: object, parent: unknown) => void) => typeof hook} */
const guarded = (hook) => (promise, parent) => {
  try {
    hook(promise, parent);
  } catch {
    // The program has all but filled the stack, and V8 would report this as uncaught.
  }
};

function notePromises() {
  if (promisesLeft <= 0)
    promiseFeed.listen('doctor', { init: guarded(init), settled: guarded(settled) });
  promisesLeft = PROMISES_MAX;
}

/** @type {(read: Waiting['read'], resource: Place | undefined) => void} */
function awaitSettling(read, resource) {
  waiting.enterWith({ read, resource, moment: nextMoment(), isDecided: false });
}

module.exports = { waiting, notePromises, awaitSettling };
