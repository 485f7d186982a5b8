'use strict';
// A whole service, under load from a second process. actx gets in through its flag alone.

const assert = require('node:assert');
const { underLoad } = require('../load');
const { taxAtMost } = require('../targets');
const { WITH_FLOOR } = require('../workloads');

const row = (name, figure) => ({
  name,
  unit: 'µs',
  subjects: WITH_FLOOR,
  flags: (subject) => (subject === 'actx' ? ['--require', 'actx/register'] : []),
  async sampler(_, subject) {
    const { app, counts } = require('../programs/traced-service').createApp(subject !== 'floor');
    await app.listen({ host: '127.0.0.1', port: 0 });
    const sendBatch = await underLoad({ port: app.server.address().port, path: '/order/1' });
    return async () => {
      const batch = await sendBatch();
      assert.deepStrictEqual(counts, { requests: batch.sent, strays: 0 });
      return batch[figure];
    };
  },
});

module.exports = [
  { ...row('CPU time per request', 'cpu'), samples: 32, target: taxAtMost(1, 2) },
  { ...row('p99 latency', 'p99'), rounds: 3 },
];
