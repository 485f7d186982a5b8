'use strict';
// Loads an HTTP server on loopback from a second process, a batch of requests at a time.

const { fork } = require('node:child_process');
const { once } = require('node:events');

const WARM_UP_BATCHES = 12;

function ownCpuTime() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/**
 * Warms the server up, and returns a function that sends one batch. That resolves to the server's
 * `cpu` time per request, over all of its threads, and the `p99` latency, both in microseconds,
 * and to how many requests have been `sent` in all.
 */
async function underLoad({ port, path, requests = 1000, cpuTime = ownCpuTime }) {
  const client = fork(require.resolve('./programs/client'), { execArgv: [] });
  client.on('exit', () => process.exit(1));
  let sent = 0;
  async function sendBatch() {
    const before = await cpuTime();
    client.send({ port, path, requests });
    const [p99] = await once(client, 'message');
    return { cpu: ((await cpuTime()) - before) / requests, p99, sent: (sent += requests) };
  }
  for (let i = 0; i < WARM_UP_BATCHES; i++) await sendBatch();
  return sendBatch;
}

/** A `sampler` of the CPU time per request. */
async function cpuPerRequest(options) {
  const sendBatch = await underLoad(options);
  return async () => (await sendBatch()).cpu;
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

module.exports = { underLoad, cpuPerRequest, listen };
