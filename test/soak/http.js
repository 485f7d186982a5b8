'use strict';
// node --expose-gc http.js REQUESTS
//
// Serves requests from another process with every feature on. Some are aborted and some fail. Checks
// every read of the store, and that memory stays flat after the first fifth.

const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { devNull } = require('node:os');
const { setImmediate: turn, setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const actx = require('actx');
const { switchOn } = require('../fixtures/everything');

const ROUNDS = 10;
const WARM_UP_ROUNDS = 2;
const MIB = 2 ** 20;
// At a million requests, these allow 3 and 30 bytes each.
const HEAP_GROWTH_MAX = 2 * MIB;
const RSS_GROWTH_MAX = 24 * MIB;

const features = switchOn({ trace: devNull, output: devNull, threshold: 50 });
const { storage } = features;
const spans = new actx.AsyncLocalStorage();
const query = actx.tracingChannel('work.query');
query.start.bindStore(spans, (context) => context.id);
const arrivals = actx.channel('work.arrived');
const counts = { requests: 0, reads: 0, wrong: 0, aborted: 0, failed: 0 };

function check(id) {
  counts.reads++;
  if (storage.getStore()?.id !== id) counts.wrong++;
}

async function handle(id, request, response) {
  actx.bindEmitter(response).on('close', () => {
    check(id);
    if (!response.writableEnded) counts.aborted++;
  });
  actx.bindEmitter(request).on('data', () => check(id));
  await once(request, 'end');
  check(id);
  await query.tracePromise(
    async () => {
      await [null, turn, sleep, () => fs.promises.stat(__filename)][id % 4]?.();
      check(id);
      if (spans.getStore() !== id) counts.wrong++;
      if (id % 50 === 7) throw new Error('planned');
    },
    { id },
  );
  await { then: (resolve) => resolve(check(id)) };
  response.end(`${storage.getStore()?.id}`);
}

function onRequest(request, response) {
  counts.requests++;
  // A store left over from the connection's last request.
  if (storage.getStore() !== undefined) counts.wrong++;
  const id = Number(request.headers['x-id']);
  arrivals.publish({ id });
  storage.run({ id, route: request.url }, () =>
    handle(id, request, response).catch((error) => {
      check(id);
      if (error.code === 'ECONNRESET') return;
      assert.strictEqual(error.message, 'planned');
      counts.failed++;
      response.writeHead(500).end(`${storage.getStore()?.id}`);
    }),
  );
}

async function settledMemory() {
  for (let i = 0; i < 3; i++) {
    globalThis.gc();
    await sleep(20);
  }
  return process.memoryUsage();
}

/** Resolves to a function that asks another thread how many arrivals it has been told of. */
async function observeFromWorker() {
  const source = `
    const { parentPort } = require('node:worker_threads');
    let heard = 0;
    const observer = require(${JSON.stringify(require.resolve('actx'))}).observe('work.*', () => heard++, { threads: true });
    observer.ready.then(() => parentPort.postMessage('ready'));
    parentPort.once('message', () => setTimeout(() => parentPort.postMessage(heard), 100));`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  return async () => {
    worker.postMessage('count');
    return (await once(worker, 'message'))[0];
  };
}

async function main(requests) {
  const countHeard = await observeFromWorker();
  const server = http.createServer(onRequest);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = fork(require.resolve('./http-client'), [server.address().port], { execArgv: [] });
  client.on('exit', (code) => assert.strictEqual(code, 0));
  const perRound = Math.ceil(requests / ROUNDS);
  const memory = [];
  for (let round = 0; round < ROUNDS; round++) {
    client.send({ first: round * perRound, count: perRound });
    await once(client, 'message');
    memory.push(await settledMemory());
  }
  client.disconnect();
  server.close();
  const heardByWorker = await countHeard();
  const usage = features.tracker.usage();
  features.switchOff();

  const inMib = (key) => memory.map((each) => (each[key] / MIB).toFixed(1)).join(' ');
  console.log(JSON.stringify({ ...counts, heardByWorker }));
  console.log(`tracker: ${JSON.stringify(usage)}`);
  console.log(`heap, MiB: ${inMib('heapUsed')}\nRSS, MiB:  ${inMib('rss')}`);
  assert.strictEqual(counts.requests, perRound * ROUNDS);
  assert.strictEqual(counts.wrong, 0);
  assert.strictEqual(heardByWorker, counts.requests);
  assert.ok(counts.aborted > 0 && counts.failed > 0);
  // RSS rises and falls by itself, so the last rounds' least is set against the first rounds' most.
  const growth = (key) => {
    const values = memory.map((each) => each[key]);
    return (
      Math.min(...values.slice(-2)) -
      Math.max(...values.slice(WARM_UP_ROUNDS - 1, WARM_UP_ROUNDS + 1))
    );
  };
  assert.ok(growth('heapUsed') <= HEAP_GROWTH_MAX, 'The heap keeps growing');
  assert.ok(growth('rss') <= RSS_GROWTH_MAX, 'RSS keeps growing');
}

main(Number(process.argv[2]));
