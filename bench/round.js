'use strict';
// One round of a row: a new process for each subject. Each core of a shared machine changes speed
// from one second to the next, so the processes take turns on one core, a short sample each.

const { execFileSync, fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { midmean } = require('./statistics');

const [, CORE] = /Cpus_allowed_list:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'));

/** `contender` is one of the row's subjects, or 'import' or 'register' for those ways into actx. */
async function start(row, contender) {
  const isEntry = contender === 'import' || contender === 'register';
  const [subject, via] = isEntry ? ['actx', contender] : [contender, 'require'];
  const flags = typeof row.flags === 'function' ? row.flags(subject) : row.flags;
  const child = fork(path.join(__dirname, 'measure.js'), [row.suite, row.name, subject, via], {
    cwd: __dirname,
    execArgv: [...flags, ...(via === 'register' ? ['--require', 'actx/register'] : [])],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const errors = child.stderr.setEncoding('utf8').toArray();
  const exit = once(child, 'exit');
  async function answer() {
    const message = await Promise.race([once(child, 'message'), exit.then(() => undefined)]);
    if (message !== undefined) return message[0];
    throw new Error(`${row.name} (${contender}) failed\n${(await errors).join('')}`);
  }
  await answer();
  // The main thread alone: the threads that it has started by now keep every core.
  if (row.measure === undefined) execFileSync('taskset', ['-pc', CORE, child.pid]);
  return {
    sample: () => (child.send('sample'), answer()),
    stop: () => (child.disconnect(), exit),
  };
}

async function inTurns(row, contenders, turns) {
  const running = [];
  for (const name of contenders) running.push({ name, samples: [], ...(await start(row, name)) });
  for (let turn = 0; turn < turns; turn++) {
    for (const { samples, sample } of running) samples.push(await sample());
  }
  await Promise.all(running.map(({ stop }) => stop()));
  return Object.fromEntries(running.map(({ name, samples }) => [name, midmean(samples)]));
}

/** Resolves to a figure for each contender. */
async function measureRound(row, contenders) {
  if (row.measure === undefined) return inTurns(row, contenders, row.samples);
  const figures = {};
  for (const name of contenders) Object.assign(figures, await inTurns(row, [name], 1));
  return figures;
}

module.exports = { measureRound };
