'use strict';
// Has the watchdog write straight to the doctor, and adds what only this thread knows.

const { syncBuiltinESMExports } = require('node:module');
const { watchLoop } = require('../watch/watch-loop');
const { callSites, toFrames } = require('./context/call-sites');
const { timeSpentWithin } = require('./context/effort');
const { DESCRIPTOR, send } = require('./link');
const { toSource } = require('./places');
const { currentVisit } = require('./requests');

const OUTPUT_INTERVAL_MS = 200;
const DEPTH = 32;

/** The watchdog learns nothing of a native call until it returns, and these may never do so. */
function announceSyncChildren() {
  const childProcess = require('node:child_process');
  for (const name of /** @type {const} */ (['execSync', 'execFileSync', 'spawnSync'])) {
    const original = childProcess[name];
    /** @param {unknown[]} args */
    const announced = (...args) => {
      const resumedAt = toFrames(callSites(DEPTH, announced));
      send('nativeCall', { call: { label: currentVisit()?.request.label ?? null, resumedAt } });
      try {
        return Reflect.apply(original, childProcess, args);
      } finally {
        send('nativeCall');
      }
    };
    Reflect.set(childProcess, name, announced);
  }
  syncBuiltinESMExports();
}

/** @param {number} threshold */
function watchBlocks(threshold) {
  announceSyncChildren();
  return watchLoop({
    threshold,
    sample: true,
    output: DESCRIPTOR,
    outputInterval: OUTPUT_INTERVAL_MS,
    onBlock({ start, duration, label, stack, resumedAt }) {
      send('block', {
        start,
        duration: duration - timeSpentWithin(start, duration),
        label,
        stack: stack.map(toSource),
        resumedAt: resumedAt.map(toSource),
        isMapped: true,
      });
    },
  });
}

module.exports = { watchBlocks };
