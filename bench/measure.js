'use strict';
// Holds one subject of one row, and answers each message from run.js with a sample.

const { once } = require('node:events');
const { rowsOf } = require('./rows');

const SAMPLE_NS = 8e6;
const WARM_UP_NS = 90e6;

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

/** Warms the loop up, and returns a function that samples its nanoseconds per operation. */
async function samplerOf(loop) {
  // Many short calls, so that V8 optimizes the whole function and not just the loop that is running.
  let count = 1;
  for (let spent = 0, calls = 0; spent < WARM_UP_NS || calls < 4; calls++) {
    const elapsed = await time(loop, count);
    spent += elapsed;
    count = Math.ceil(count * Math.min(1.5, SAMPLE_NS / elapsed));
  }
  return async () => (await time(loop, count)) / count;
}

async function main() {
  const row = rowsOf(suite).find((candidate) => candidate.name === name);
  process.on('disconnect', () => process.exit());
  const api = await loadApi();
  let sample = () => row.measure(api, subject);
  if (row.sampler) sample = await row.sampler(api, subject);
  if (row.prepare) sample = await samplerOf(await row.prepare(api, subject));
  for (let answer = 'ready'; ; answer = await sample()) {
    process.send(answer);
    await once(process, 'message');
  }
}

main();
