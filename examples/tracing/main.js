'use strict';
// node --require actx/register examples/tracing/main.js [ORDERS]
//
// Starts two traced services, which inherit the flag, places orders all at once, and prints the
// spans as trees. Context crosses from one process to the other in the `traceparent` header.

const { fork } = require('node:child_process');
const { EventEmitter, once } = require('node:events');

const SPANS_PER_ORDER = 6;
const orders = Math.max(1, parseInt(process.argv[2]) || 2);
const spans = [];
const services = [];
const collector = new EventEmitter();

async function start(name, ...args) {
  const service = fork(require.resolve(`./${name}`), args);
  services.push(service);
  const [{ url }] = await once(service, 'message');
  service.on('message', (span) => {
    if (spans.push({ ...span, service: name }) === orders * SPANS_PER_ORDER)
      collector.emit('complete');
  });
  return url;
}

function printChildren(parent, indent) {
  const children = spans.filter((span) => span.parent === parent);
  children.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  for (const { id, name, service } of children) {
    console.log(`${indent}${service}: ${name}`);
    printChildren(id, `${indent}  `);
  }
}

async function main() {
  const shop = await start('shop', await start('stock'));
  const order = async (_, i) => (await fetch(`${shop}/order/item-${i + 1}`)).json();
  await Promise.all([once(collector, 'complete'), ...Array.from({ length: orders }, order)]);
  printChildren(undefined, '');
  for (const service of services) service.disconnect();
}

main();
