'use strict';
// The whole doctor on an await-heavy HTTP service, beside the plain program and a peer.

const { spawn } = require('node:child_process');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { cpuPerRequest } = require('../load');

const service = path.join(__dirname, '..', 'programs', 'doctor-service.js');

const commands = {
  actx: [require.resolve('../../lib/cli/main.js'), 'doctor'],
  floor: [],
  'why-is-node-running': ['--import', 'why-is-node-running'],
};

/** The service ends with this process, which holds its input open. */
async function sampler(framework, subject) {
  const child = spawn(process.execPath, [...commands[subject], service, framework], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextNumber = async () => Number((await lines.next()).value);
  function cpuTime() {
    child.stdin.write('\n');
    return nextNumber();
  }
  const requests = subject === 'why-is-node-running' ? 300 : 1000;
  return cpuPerRequest({ port: await nextNumber(), path: '/orders', requests, cpuTime });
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
  sampler: (_api, subject) => sampler(framework, subject),
}));
