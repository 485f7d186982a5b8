'use strict';
// What watching the loop costs an await-heavy HTTP service. CPU time counts every thread of the
// server's process; the load comes from another process.

const { once } = require('node:events');
const http = require('node:http');
const { Worker } = require('node:worker_threads');
const { cpuPerRequest, listen } = require('../load');
const { withinOfFloor } = require('../targets');
const { chainOf } = require('../workloads');

const THRESHOLD = 100;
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

async function serve(_api, subject) {
  const storage = await watchedStorage(subject);
  const server = http.createServer((request, response) => {
    storage.run(request, respond, storage, response);
  });
  // It takes a stack for every promise.
  const requests = subject === 'blocked-at' ? 32 : 1000;
  return cpuPerRequest({ port: await listen(server), path: '/orders', requests });
}

module.exports = [
  {
    name: 'watchLoop with sampling, CPU per request',
    unit: 'µs',
    target: withinOfFloor(2),
    subjects: ['actx', 'floor', 'blocked-at', 'sentry'],
    samples: 40,
    sampler: serve,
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
