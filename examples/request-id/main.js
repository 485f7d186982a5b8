'use strict';
// Sends the server a burst of concurrent requests, and checks the id on every line that it logs.

const { once } = require('node:events');
const { createServer } = require('./server');

const REQUESTS = 200;
const LINES_PER_REQUEST = 2;
const LINES_SHOWN = 12;

async function main() {
  const lines = [];
  const server = createServer((line) => lines.push(line)).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const send = async (_, order) => {
    const url = `http://127.0.0.1:${server.address().port}/orders/${order}`;
    await (await fetch(url, { headers: { 'x-request-id': `req-${order}` } })).text();
  };
  await Promise.all(Array.from({ length: REQUESTS }, send));
  server.close();

  const right = lines.filter((line) => /^\[req-(\d+)\] \w+ order \1$/.test(line)).length;
  const expected = REQUESTS * LINES_PER_REQUEST;
  console.log(`${lines.slice(0, LINES_SHOWN).join('\n')}\n...`);
  console.log(
    `${right} of ${expected} lines from ${REQUESTS} concurrent requests have the right id`,
  );
  if (right !== expected || lines.length !== expected) process.exitCode = 1;
}

main();
