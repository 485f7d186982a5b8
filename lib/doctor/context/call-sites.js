'use strict';
// Stacks as V8's call sites, which work out a line number only when asked.

const vm = require('node:vm');

// A realm of its own leaves the program's Error settings alone, and is not subject to them.
/** @type {(limit: number, above: Function) => NodeJS.CallSite[]} */
const callSites = vm.runInNewContext(`
  Error.prepareStackTrace = (_, sites) => sites;
  (limit, above) => {
    const holder = {};
    Error.stackTraceLimit = limit;
    Error.captureStackTrace(holder, above);
    return holder.stack;
  }`);

/**
 * @param {NodeJS.CallSite[]} sites
 * @returns {import('../places').Place[]}
 */
function toFrames(sites) {
  return Array.from(sites, (site) => ({
    function: site.getFunctionName() ?? '',
    file: site.getFileName() ?? '',
    line: site.getLineNumber() ?? 0,
    column: site.getColumnNumber() ?? 0,
  }));
}

/** @param {NodeJS.CallSite[]} sites are given as where their functions begin */
function toStarts(sites) {
  return toFrames(sites).map((frame, i) => ({
    ...frame,
    line: sites[i].getEnclosingLineNumber() ?? 0,
    column: sites[i].getEnclosingColumnNumber() ?? 0,
  }));
}

module.exports = { callSites, toFrames, toStarts };
