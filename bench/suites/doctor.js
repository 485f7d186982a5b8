'use strict';
// The whole doctor on an await-heavy HTTP service, beside the plain program and a peer.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { createInterface } = require('node:readline');

const service = path.join(__dirname, '..', 'programs', 'doctor-service.js');
const WARM_UP = 10_000;
const REQUESTS = 20_000;

const commands = {
  actx: [require.resolve('../../lib/cli/main.js'), 'doctor'],
  floor: [],
  'why-is-node-running': ['--import', 'why-is-node-running'],
};

/** The service's own CPU time, threads included, in microseconds per request. */
async function measure(framework, subject) {
  const child = spawn(process.execPath, [...commands[subject], service, framework], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextNumber = async () => Number((await lines.next()).value);
  const url = `http://127.0.0.1:${await nextNumber()}/orders`;
  async function cpuAfter(amount) {
    const { errors, non2xx } = await require('autocannon')({ url, amount, sampleInt: 20 });
    if (errors + non2xx > 0) throw new Error('Some requests failed');
    child.stdin.write('\n');
    return nextNumber();
  }
  const before = await cpuAfter(WARM_UP);
  const after = await cpuAfter(REQUESTS);
  child.stdin.end();
  await once(child, 'exit');
  return (after - before) / REQUESTS;
}

module.exports = ['http', 'fastify'].map((framework) => ({
  name: `CPU per request, ${framework}`,
  unit: 'µs',
  subjects: Object.keys(commands),
  rounds: 3,
  target: {
    text: "2x the plain program, and half the peer's overhead",
    isMet: ({ actx, floor, 'why-is-node-running': peer }) =>
      actx <= floor * 2 && actx - floor <= (peer - floor) / 2,
  },
  measure: (_api, subject) => measure(framework, subject),
}));
