'use strict';
// Measures one row for one subject, in this process, and writes the figure to descriptor 3.

const fs = require('node:fs');
const { median } = require('./statistics');
const { rowsOf } = require('./rows');

const SAMPLE_NS = 8e6;
const WARM_UP_NS = 90e6;
const SAMPLES = 9;

const [suite, name, subject, via] = process.argv.slice(2);

async function loadApi() {
  if (subject === 'actx' && via === 'import') return { ...(await import('actx')) };
  const additions = subject === 'actx' ? require('actx') : {};
  if (subject === 'actx' && via === 'require') return additions;
  // Under actx/register these are actx's.
  return { ...additions, ...require('node:async_hooks'), ...require('node:diagnostics_channel') };
}

async function time(loop, count) {
  const start = process.hrtime.bigint();
  await loop(count);
  return Number(process.hrtime.bigint() - start);
}

async function nanosecondsPerOperation(loop) {
  // Many short calls, so that V8 optimizes the whole function and not just the loop that is running.
  let count = 1;
  for (let spent = 0, calls = 0; spent < WARM_UP_NS || calls < 4; calls++) {
    const elapsed = await time(loop, count);
    spent += elapsed;
    count = Math.ceil(count * Math.min(1.5, SAMPLE_NS / elapsed));
  }
  const samples = [];
  while (samples.length < SAMPLES) samples.push((await time(loop, count)) / count);
  return median(samples);
}

async function main() {
  const row = rowsOf(suite).find((candidate) => candidate.name === name);
  const api = await loadApi();
  const figure = row.measure
    ? await row.measure(api, subject)
    : await nanosecondsPerOperation(await row.prepare(api, subject));
  fs.writeSync(3, JSON.stringify(figure));
  process.exit(0);
}

main();
