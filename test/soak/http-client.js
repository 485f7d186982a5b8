'use strict';
// The load for http.js, which sends the range of request ids for each round.

const assert = require('node:assert');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');

const CONNECTIONS = 50;
const ROUTES = 2000;
const agent = new http.Agent({ keepAlive: true });
const target = { host: '127.0.0.1', port: process.argv[2], method: 'POST', agent, timeout: 60_000 };

async function send(id) {
  const aborts = id % 100 === 3;
  const headers = aborts ? { 'x-id': id, expect: '100-continue' } : { 'x-id': id };
  const request = http.request({ ...target, path: `/${id % ROUTES}`, headers });
  request.on('timeout', () => assert.fail(`Request ${id} got no answer`));
  if (aborts) {
    // The server has begun on it by now.
    await once(request, 'continue');
    request.on('error', () => {}).write('half', () => request.destroy());
    return;
  }
  const [response] = await once(request.end('body'), 'response');
  assert.strictEqual(await text(response), `${id}`);
}

process.on('message', async ({ first, count }) => {
  let next = first;
  const lane = async () => {
    while (next < first + count) await send(next++);
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, lane));
  // Or the server might close an idle connection just as the next round uses it.
  agent.destroy();
  process.send('done');
});
