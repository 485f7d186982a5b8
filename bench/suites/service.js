'use strict';
// A whole service, under load from a second process. actx gets in through its flag alone.

const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { median } = require('../statistics');
const { taxAtMost } = require('../targets');

const BATCH = 1500;
const WARM_UP_BATCHES = 7;
const BATCHES = 11;

/** Resolves to the median batch's figure: 'cpu' per request or 'p99', in microseconds. */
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
  const measured = batches.slice(WARM_UP_BATCHES);
  return median(measured.map((batch) => batch[figure]));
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
