'use strict';
// Runs the program in a child process, and passes signals down and its ending up.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { DESCRIPTOR } = require('../doctor/link');
const { SETTINGS, ENDING_SIGNALS } = require('./preload-link');

/** @type {NodeJS.Signals[]} */
const OTHER_SIGNALS = process.platform === 'win32' ? [] : ['SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
// A terminal signals the program too, so it has this long to say that it has heard.
const ECHO_MS = 100;
const ANSWER_MS = 1500;
const SHUTDOWN_MS = 3000;

/** @typedef {{ script: string, args: string[], timeout: number | undefined }} Program */
/**
 * @typedef {object} Ending
 * @property {string} endedBy 'exit', 'timeout' or a signal's name
 * @property {number | null} code
 * @property {NodeJS.Signals | null} signal
 */

/**
 * @param {Program} program
 * @param {object} settings for ./preload.js
 * @param {(message: any) => void} onMessage
 * @returns {Promise<Ending>}
 */
async function runProgram({ args, timeout }, settings, onMessage) {
  const options = [...process.execArgv, '--require', require.resolve('./preload')];
  const child = spawn(process.execPath, [...options, '--', ...args], {
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
    env: { ...process.env, [SETTINGS]: JSON.stringify(settings) },
  });
  /** @type {(ms: number, action: () => void) => NodeJS.Timeout} */
  const after = (ms, action) => setTimeout(action, ms).unref();
  const kill = () => child.kill('SIGKILL');
  /** @type {{ signal: NodeJS.Signals, timers: NodeJS.Timeout[] } | undefined} */
  let unheard;
  let heardAt = -Infinity;
  let timedOut = false;

  /** @param {NodeJS.Signals} signal */
  function passOn(signal) {
    if (unheard || performance.now() - heardAt < ECHO_MS) return;
    const delay = signal === 'SIGTERM' && timedOut ? 0 : ECHO_MS;
    unheard = { signal, timers: [after(delay, () => child.kill(signal)), after(ANSWER_MS, kill)] };
  }

  const input = /** @type {import('node:stream').Readable} */ (child.stdio[DESCRIPTOR]);
  createInterface({ input }).on('line', (line) => {
    const message = parse(line);
    if (message?.event !== 'signal') return message && onMessage(message);
    // An answer to what was passed on is no sign that a later signal has been heard.
    if (!unheard) heardAt = performance.now();
    unheard?.timers.forEach(clearTimeout);
    unheard = undefined;
  });
  for (const signal of ENDING_SIGNALS) process.on(signal, passOn);
  for (const signal of OTHER_SIGNALS) process.on(signal, () => child.kill(signal));
  if (timeout !== undefined) {
    after(timeout, () => {
      timedOut = true;
      passOn('SIGTERM');
      after(SHUTDOWN_MS, kill);
    });
  }

  const [code, signal] = await once(child, 'close');
  if (timedOut) return { endedBy: 'timeout', code: code ?? 0, signal: null };
  // Were nobody listening for it, a signal that went unheard would have ended the program.
  const fatal = unheard?.signal ?? signal;
  return { endedBy: fatal ?? 'exit', code: fatal ? null : code, signal: fatal };
}

/** @param {string} line may have been cut short by the program's death */
function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** @param {Ending} ending */
function endLikewise({ code, signal }) {
  if (signal === null) process.exit(code);
  process.exitCode = 128 + require('node:os').constants.signals[signal];
  process.removeAllListeners(signal).kill(process.pid, signal);
}

module.exports = { runProgram, endLikewise };
