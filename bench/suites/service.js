'use strict';
// A whole service, under load from a second process. actx gets in through its flag alone.

const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { quantile } = require('../statistics');
const { taxAtMost } = require('../targets');

const BATCH = 1500;
const WARM_UP_BATCHES = 12;
const BATCHES = 21;

/** Resolves to a batch's 'cpu' per request or 'p99', in microseconds. */
async function underLoad(subject, figure) {
  const { app, counts } = require('../service/app').createApp(subject !== 'floor');
  await app.listen({ host: '127.0.0.1', port: 0 });
  const client = fork(require.resolve('../service/client'), { execArgv: [] });
  const batches = [];
  while (batches.length < WARM_UP_BATCHES + BATCHES) {
    const before = process.cpuUsage();
    client.send({ port: app.server.address().port, requests: BATCH });
    const [p99] = await once(client, 'message');
    const { user, system } = process.cpuUsage(before);
    batches.push({ cpu: (user + system) / BATCH, p99 });
  }
  client.disconnect();
  await app.close();
  assert.deepStrictEqual(counts, { requests: batches.length * BATCH, strays: 0 });
  // The cost of context is a few percent, and other load on the machine only ever adds.
  const figures = batches.slice(WARM_UP_BATCHES).map((batch) => batch[figure]);
  return quantile(figures, 0.25);
}

const row = (name, figure, target) => ({
  name,
  unit: 'µs',
  target,
  subjects: ['actx', 'builtin', 'floor'],
  flags: (subject) => (subject === 'actx' ? ['--require', 'actx/register'] : []),
  measure: (_, subject) => underLoad(subject, figure),
});

module.exports = [
  row('CPU time per request', 'cpu', taxAtMost(1, 2)),
  row('p99 latency', 'p99', undefined),
];
