'use strict';
// node --expose-gc test/soak/tracker-memory.js [RESOURCES] [LABELS]
//
// Passes short resources and distinct labels through a tracker, and fails if memory grows after the
// first two fifths of them, by when V8 has enlarged its young generation.

const assert = require('node:assert');
const { AsyncLocalStorage, createTracker, labelRequests } = require('actx');

const [resources = 50e6, labels = 1e6] = process.argv.slice(2).map(Number);
const CONCURRENT = 100;
const STAGES = 5;
const MB = 2 ** 20;

const storage = new AsyncLocalStorage();
labelRequests(storage, (request) => `GET /users/${request.number}`);
const tracker = createTracker({ promises: true }).start();

// Each way of ending is here: a callback, settling, being cleared and being collected.
async function serve() {
  const timer = setTimeout(() => {}, 60_000);
  new Promise(() => {});
  await new Promise(setImmediate);
  for (let made = 6; made < resources / labels; made += 3) await new Promise(process.nextTick);
  clearTimeout(timer);
}

function measure() {
  globalThis.gc();
  const types = Object.values(tracker.stats());
  const { rss, heapUsed } = process.memoryUsage();
  return {
    created: types.reduce((sum, type) => sum + (type.created ?? 0), 0),
    requests: Object.values(tracker.labels()).reduce((sum, row) => sum + row.requests, 0),
    kept: tracker.usage().resources,
    heapMB: Number((heapUsed / MB).toFixed(1)),
    rssMB: Number((rss / MB).toFixed(1)),
  };
}

async function main() {
  const samples = [];
  for (let number = 0; samples.length < STAGES;) {
    const batch = Array.from({ length: CONCURRENT }, () =>
      storage.run({ number: number++ }, serve),
    );
    await Promise.all(batch);
    if (number >= (labels * (samples.length + 1)) / STAGES) samples.push(measure());
  }
  console.table(samples);
  const [first, last] = [samples[1], samples.at(-1)];
  assert.ok(last.created >= resources && last.requests >= labels);
  assert.strictEqual(tracker.usage().droppedResources, 0);
  assert.ok(last.kept < 10_000, 'the table grew');
  assert.ok(last.heapMB - first.heapMB < 2, 'the heap grew');
  // A short run is still warming up.
  if (resources >= 10e6) assert.ok(last.rssMB - first.rssMB < 16, 'the process grew');
}

main();
