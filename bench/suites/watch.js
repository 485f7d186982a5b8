'use strict';
// What watching the loop costs an await-heavy HTTP service. CPU time counts every thread of the
// server's process; the load comes from another process.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { withinOfFloor } = require('../targets');
const { chainOf } = require('../workloads');

const THRESHOLD = 100;
const WARM_UP_MS = 700;
const MEASURED_MS = 1200;
const SENTRY = '@sentry/node-native-stacktrace';

/** Each tool, set up as its manual says to notice a block of THRESHOLD. */
const watchers = {
  floor() {},
  actx(storage) {
    const { labelRequests, watchLoop } = require('actx');
    labelRequests(storage, (request) => request.url);
    watchLoop({ threshold: THRESHOLD, sample: true });
  },
  'blocked-at'() {
    require('blocked-at')(() => {}, { threshold: THRESHOLD });
  },
  async sentry() {
    const { registerThread, threadPoll } = require(SENTRY);
    registerThread();
    setInterval(() => threadPoll(), THRESHOLD / 2);
    const source = `
      const { captureStackTrace, getThreadsLastSeen } = require(${JSON.stringify(require.resolve(SENTRY))});
      setInterval(() => {
        if (Object.values(getThreadsLastSeen()).some((ms) => ms > ${THRESHOLD})) captureStackTrace();
      }, ${THRESHOLD / 2});`;
    await once(new Worker(source, { eval: true }), 'online');
  },
};

/** Every subject has actx's storage, so that the rows differ by the watcher alone. */
async function watchedStorage(subject) {
  const storage = new (require('actx').AsyncLocalStorage)();
  await watchers[subject](storage);
  return storage;
}

async function query(storage, row) {
  for (let i = 0; i < 3; i++) await null;
  return { row, url: storage.getStore().url };
}

async function respond(storage, response) {
  const rows = [];
  for (let row = 0; row < 10; row++) rows.push(await query(storage, row));
  await new Promise(setImmediate);
  response.end(JSON.stringify(rows));
}

async function cpuPerRequest(_api, subject) {
  const storage = await watchedStorage(subject);
  let served = 0;
  const server = http.createServer((request, response) => {
    served++;
    storage.run(request, respond, storage, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/orders`;
  const load = [require.resolve('autocannon'), '--connections=20', '--duration=10', url];
  const client = spawn(process.execPath, load, { stdio: 'ignore' });
  await once(server, 'request');
  await sleep(WARM_UP_MS);
  served = 0;
  const atStart = process.cpuUsage();
  await sleep(MEASURED_MS);
  const { user, system } = process.cpuUsage(atStart);
  client.kill('SIGKILL');
  return (user + system) / served;
}

module.exports = [
  {
    name: 'watchLoop with sampling, CPU per request',
    unit: 'µs',
    target: withinOfFloor(2),
    subjects: ['actx', 'floor', 'blocked-at', 'sentry'],
    measure: cpuPerRequest,
  },
  {
    name: 'watchLoop, an empty turn of the loop',
    subjects: ['actx', 'floor', 'blocked-at', 'sentry'],
    async prepare(_api, subject) {
      await watchedStorage(subject);
      return chainOf(setImmediate);
    },
  },
];
