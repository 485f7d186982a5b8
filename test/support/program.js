'use strict';
// Runs programs in child processes, in the same context mode as the test run.

const { execFile } = require('node:child_process');
const path = require('node:path');
const v8 = require('node:v8');

const root = path.join(__dirname, '..', '..');
const modeFlags = process.execArgv.filter((flag) => flag.endsWith('async-context-frame'));

/** Resolves to { code, signal, stdout, stderr } however the process ends. */
function runNode(args, options = {}) {
  const settings = { cwd: root, timeout: 50_000, maxBuffer: 2 ** 28, ...options };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [...modeFlags, ...args], settings, (_, out, err) =>
      resolve({ code: child.exitCode, signal: child.signalCode, stdout: out, stderr: err }),
    );
  });
}

/**
 * Runs `body(api, ...args)` in a fresh process with `gc()`, and resolves to its result as it stands
 * when the process exits, which must be with code 0. The result must survive a structured clone.
 */
async function runProgram(body, { subject = 'actx', flags = [], args = [] } = {}) {
  const host = path.join(__dirname, 'host.js');
  const job = [subject, body.toString(), JSON.stringify(args)];
  const { code, signal, stdout, stderr } = await runNode(['--expose-gc', ...flags, host, ...job]);
  const result = /\0result:(.*)\n/.exec(stdout);
  if (code !== 0 || result === null) {
    throw new Error(`The program ended with ${signal ?? code}, and no result\n${stdout}${stderr}`);
  }
  return v8.deserialize(Buffer.from(result[1], 'base64'));
}

module.exports = { root, modeFlags, runNode, runProgram };
