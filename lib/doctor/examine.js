'use strict';
// Sets the doctor to work inside the program.

const { subscribe } = require('../diagnostics_channel');
const { watchBlocks } = require('./blocks');
const { prepareDebugger } = require('./context/debugger');
const { refill, coverage } = require('./context/effort');
const { watchEndings } = require('./context/endings');
const { followHandlers } = require('./context/handlers');
const { noteListeners } = require('./context/listeners');
const { waiting, notePromises } = require('./context/promises');
const { watchStorages } = require('./context/storages');
const { origins } = require('./context/thenables');
const { send } = require('./link');
const { publish } = require('./outbox');
const { setProgram } = require('./places');
const { visits, traffic, followRequests } = require('./requests');
const { trackResources, heldOpen } = require('./resources');

const REFRESH_MS = 500;

let seenWhenSent = 0;

function sendTraffic() {
  seenWhenSent = traffic.seen;
  send('traffic', { requests: traffic.seen, sampled: coverage.isSampled });
}

/** Says how things stand, when the program is asked to end. */
function takeStock() {
  const findings = heldOpen();
  send('held', { findings });
  sendTraffic();
  findings.forEach(publish);
}

/**
 * @param {{ script: string, threshold: number }} settings
 * @returns {() => void} to be called if the program is to die without an exit
 */
function examineProgram({ script, threshold }) {
  setProgram(script);
  prepareDebugger();
  watchStorages([visits, waiting, origins]);
  noteListeners();
  followHandlers();
  followRequests(() => {
    refill();
    if (traffic.seen === 1) {
      notePromises();
      watchEndings();
    }
    // The loop may never get as far as the timer below.
    if (traffic.seen <= 1000) sendTraffic();
  });
  subscribe('tracing:net.server.listen:asyncEnd', () => send('listening', { at: Date.now() }));
  setInterval(() => {
    refill();
    if (traffic.seen !== seenWhenSent) sendTraffic();
  }, REFRESH_MS).unref();
  process.on('beforeExit', () => send('held', { findings: [] }));
  process.on('exit', sendTraffic);
  trackResources();
  const watcher = watchBlocks(threshold);
  return () => watcher.stop();
}

module.exports = { examineProgram, takeStock };
