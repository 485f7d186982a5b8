'use strict';
// Loaded before the program. Its workers and forks inherit this file but not the settings, so they
// only get actx/register.

require('../register');
const { isMainThread } = require('node:worker_threads');
const { send } = require('../doctor/link');
const { SETTINGS, ENDING_SIGNALS } = require('./preload-link');

// Long enough for a program's own shutdown to have closed what it means to close.
const SECOND_LOOK_MS = 2000;

/**
 * Hears a signal first, and then steps aside, so that it does what it would have done.
 * @type {(signal: NodeJS.Signals, listener: (isFatal: boolean) => void) => void}
 */
function beforeSignal(signal, listener) {
  process.prependOnceListener(signal, () => {
    const isFatal = process.listenerCount(signal) === 0;
    send('signal');
    listener(isFatal);
    if (isFatal) process.kill(process.pid, signal);
    else process.nextTick(beforeSignal, signal, listener);
  });
}

const commands = {
  /** @param {{ script: string, threshold: number }} settings */
  doctor(settings) {
    const { examineProgram, takeStock } = require('../doctor/examine');
    const stopWatching = examineProgram(settings);
    return (/** @type {boolean} */ isFatal) => {
      takeStock();
      if (isFatal) stopWatching();
      else setTimeout(takeStock, SECOND_LOOK_MS).unref();
    };
  },

  /** @param {{ file: string, promises: boolean }} settings */
  trace({ file, promises }) {
    const { followRequests } = require('../doctor/requests');
    const onError = (/** @type {Error} */ { message }) => send('traceError', { message });
    const tracker = require('../tracker/tracker').createTracker({ trace: file, promises, onError });
    followRequests();
    tracker.start();
    return (/** @type {boolean} */ isFatal) => isFatal && tracker.stop();
  },
};

const text = process.env[SETTINGS];
if (text !== undefined && isMainThread) {
  delete process.env[SETTINGS];
  const settings = JSON.parse(text);
  const onSignal = commands[/** @type {keyof commands} */ (settings.command)](settings);
  for (const signal of ENDING_SIGNALS) beforeSignal(signal, onSignal);
}
