'use strict';
// Chooses which reads to examine, and gathers the evidence for each.

const { report } = require('../outbox');
const { traffic, currentVisit } = require('../requests');
const { placeOfCurrentResource } = require('../resources');
const { keepUntilEnd } = require('./endings');
const { ifItWasTheRequests } = require('./listeners');
const { awaitSettling, notePromises } = require('./promises');
const { currentSite } = require('./sites');
const { examineInThenable, examineAwaited } = require('./thenables');
const { faultIn, evidenceAgainst } = require('./verdict');

/**
 * @param {import('./verdict').Read} read
 * @param {import('./serving').Serving} serving
 * @returns {boolean} whether the read was wrong
 */
function weigh(read, { request, subscription, callback, caller }) {
  const served = request ?? subscription?.request ?? read.visit?.request;
  if (served === undefined || faultIn(read, served) === undefined) return false;
  const earlier = served === read.visit?.request ? read.visit.lines : undefined;
  const lines = earlier ?? { callback, caller, resource: placeOfCurrentResource() };
  const evidence = evidenceAgainst(read, served, lines);
  read.site.isFaulty = true;
  if (subscription) ifItWasTheRequests(subscription, () => report(evidence));
  else report(evidence);
  return true;
}

/**
 * @param {object} storage
 * @param {import('./storages').Entry | undefined} entry what the read found
 * @param {Function} method the storage's, which is on the stack
 */
function examineRead(storage, entry, method) {
  if (examineInThenable(storage, entry, method)) return;
  const owner = entry?.store === undefined ? undefined : entry.request;
  if (owner === undefined ? traffic.open.size === 0 : traffic.seen < 2) return;

  const visit = currentVisit();
  const isAfterBreak =
    visit !== undefined && faultIn({ storage, entry, visit }, visit.request) !== undefined;
  const isSuspect = isAfterBreak || (owner ? owner.response.writableEnded : visit === undefined);
  const site = currentSite(method, isSuspect);
  if (site === undefined) return;

  // A batcher reads one store in one place, once for each callback.
  const isRepeat = site.lastEntry === entry?.moment;
  site.lastEntry = entry?.moment ?? 0;
  const read = { storage, entry, visit, site };
  if (examineAwaited(read)) return;
  const serving = site.look(isSuspect || isRepeat, owner ?? visit?.request);
  if (serving && weigh(read, serving)) return;
  if (serving?.settles) {
    site.handOver = serving;
    notePromises();
  }
  if (site.handOver) awaitSettling(read, placeOfCurrentResource());
  else if (site.awaiters.length > 0) keepUntilEnd(read);
}

module.exports = { examineRead };
