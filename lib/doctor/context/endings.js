'use strict';
// After an await, the functions that wait for a helper are on its stack by name only, without their
// variables. So such a read is kept, in case one of them goes on to end a response that it captured.

const { report } = require('../outbox');
const { requests, currentVisit, nextMoment } = require('../requests');
const { wrapMethod } = require('../wrap');
const { currentSite } = require('./sites');
const { faultIn, evidenceAgainst } = require('./verdict');

const READS_MAX = 256;

/** @type {{ read: import('./verdict').Read, moment: number }[]} */
let kept = [];

/** @param {import('./verdict').Read} read */
function keepUntilEnd(read) {
  if (kept.push({ read, moment: nextMoment() }) > READS_MAX) kept.shift();
}

/** @param {import('../requests').Request} request */
function examineEnd(request) {
  const visit = currentVisit();
  if (visit?.request === request) return;
  const suspects = kept.filter(
    ({ read, moment }) => moment > request.began && read.visit === visit && faultIn(read, request),
  );
  const site = suspects.length > 0 ? currentSite(examineEnd, true) : undefined;
  const { callback, isCertain, request: served } = site?.look(true, visit?.request) ?? {};
  if (!site || !callback || !isCertain || served !== request) return;

  /** @param {import('../places').Place} start */
  const isCallback = ({ file, line }) => file === callback.file && line === callback.line;
  // Other requests may have run the same callback meanwhile, so take one read from each site.
  const bySite = new Map(suspects.map((each) => [each.read.site, each]));
  const guilty = [...bySite.values()].filter(({ read }) => read.site.awaiters.some(isCallback));
  kept = kept.filter((each) => !guilty.includes(each));
  for (const { read } of guilty) report(evidenceAgainst(read, request, { callback }));
  site.isFaulty ||= guilty.length > 0;
}

function watchEndings() {
  wrapMethod(require('node:http').ServerResponse.prototype, 'end', (response, args, end) => {
    const request = requests.get(response);
    if (request) examineEnd(request);
    return Reflect.apply(end, response, args);
  });
}

module.exports = { keepUntilEnd, watchEndings };
