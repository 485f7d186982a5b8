'use strict';
// A framework says whose handler it is about to call. That tells which request an async handler
// serves even after an await, when nothing on the stack would.

const { channel } = require('../../diagnostics_channel');
const { visits, requests, currentVisit, newVisit } = require('../requests');
const { currentSite } = require('./sites');

/** @type {Record<string, (message: any) => object>} */
const RESPONSE_IN = {
  'tracing:express.router.request:start': (message) => message.res,
  'tracing:fastify.request.handler:start': (message) => message.reply?.raw,
};

/** @param {object} response */
function visitFor(response) {
  const request = requests.get(response);
  const visit = currentVisit();
  if (request === undefined || request === visit?.request) return visit;
  const site = currentSite(visitFor, true);
  if (site) site.handOver = site.look(true, visit?.request) ?? site.handOver;
  const { callback, caller } = site?.handOver ?? {};
  return { ...newVisit(request), lines: (callback ?? caller) && { callback, caller } };
}

function followHandlers() {
  for (const [name, responseIn] of Object.entries(RESPONSE_IN)) {
    channel(name).bindStore(visits, (/** @type {any} */ message) => visitFor(responseIn(message)));
  }
}

module.exports = { followHandlers };
