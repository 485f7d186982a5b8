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
 * Runs `body(api, ...args)` in a fresh process with `gc()`, however that ends. Resolves to what
 * runNode() does, with the `lines` that it printed and, if it got that far, its `result`. Other
 * options go to runNode().
 */
async function runToExit(body, { subject = 'actx', flags = [], args = [], ...options } = {}) {
  const host = path.join(__dirname, 'host.js');
  const job = [subject, body.toString(), JSON.stringify(args)];
  const ended = await runNode(['--expose-gc', ...flags, host, ...job], options);
  const [report, encoded] = /\0result:(.*)\n/.exec(ended.stdout) ?? [''];
  const lines = ended.stdout.replace(report, '').split('\n').filter(Boolean);
  if (encoded === undefined) return { ...ended, lines };
  return { ...ended, lines, result: v8.deserialize(Buffer.from(encoded, 'base64')) };
}

/**
 * Like runToExit(), but resolves to the result as it stands when the process exits, which must be
 * with code 0. The result must survive a structured clone.
 */
async function runProgram(body, options) {
  const ended = await runToExit(body, options);
  if (ended.code === 0 && 'result' in ended) return ended.result;
  const { code, signal, stdout, stderr } = ended;
  throw new Error(`The program ended with ${signal ?? code}, and no result\n${stdout}${stderr}`);
}

module.exports = { root, modeFlags, runNode, runToExit, runProgram };
