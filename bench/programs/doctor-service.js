'use strict';
// Each request makes 10 steps of 4 awaits, and reads its store in each. The service prints its port,
// and then its CPU time whenever something comes on stdin.

const { AsyncLocalStorage } = require('node:async_hooks');
const http = require('node:http');
const { setImmediate: nextTurn } = require('node:timers/promises');

const storage = new AsyncLocalStorage();
let lastId = 0;

const lookUp = async (key) => await key;

async function step(number) {
  return (await lookUp(number)) + (await storage.getStore().id);
}

async function listOrders() {
  const orders = [];
  await nextTurn();
  while (orders.length < 10) orders.push(await step(orders.length));
  return JSON.stringify(orders);
}

const servers = {
  http: () =>
    http.createServer((_request, response) => {
      storage.run({ id: ++lastId }, async () => response.end(await listOrders()));
    }),
  async fastify() {
    const app = require('fastify')();
    app.addHook('onRequest', (_request, _reply, done) => storage.run({ id: ++lastId }, done));
    await app.get('/orders', listOrders).ready();
    return app.server;
  },
};

async function main() {
  const server = await servers[process.argv[2]]();
  server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));
  process.stdin.on('end', () => process.exit());
  process.stdin.on('data', () => {
    const { user, system } = process.cpuUsage();
    console.log(String(user + system));
  });
}

main();
