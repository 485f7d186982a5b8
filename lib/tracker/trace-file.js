'use strict';
// Opens a tracker's trace, and sees that it is finished and that its errors are told.

const { getSystemErrorMap } = require('node:util');
const native = require('../native').tracker;

/** @type {(errno: number, path: string) => Error} */
function traceError(errno, path) {
  const [code, reason] = getSystemErrorMap().get(errno) ?? ['UNKNOWN', `error ${errno}`];
  const error = new Error(`actx cannot write the trace to ${JSON.stringify(path)}: ${reason}`);
  return Object.assign(error, { code, errno, path });
}

/**
 * @param {import('./intake').Intake} intake
 * @param {string} path
 * @param {((error: Error) => void) | undefined} onError
 * @returns {() => void} finishes the file
 */
function openTrace(intake, path, onError) {
  /** @param {number} errno */
  function report(errno) {
    if (errno === 0) return;
    // process.emitWarning() waits for a tick, which never comes at exit.
    if (onError === undefined) process.emit('warning', traceError(errno, path));
    else onError(traceError(errno, path));
  }
  function close() {
    process.off('exit', close);
    intake.flush();
    report(native.closeTrace(intake.serial));
  }
  const errno = native.openTrace(intake.serial, path, close);
  if (errno === 0) process.on('exit', close);
  report(errno);
  return close;
}

module.exports = { openTrace };
