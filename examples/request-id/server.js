'use strict';
// A server whose logger, five calls below the handler, knows the request without being told.

const fs = require('node:fs/promises');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { AsyncLocalStorage } = require('actx');

const requestId = new AsyncLocalStorage();

function createServer(write) {
  const log = (message) => write(`[${requestId.getStore()}] ${message}`);

  async function query(order) {
    await sleep(Math.random() * 20);
    log(`queried order ${order}`);
  }

  async function load(order) {
    await fs.stat(__filename);
    await query(order);
  }

  const price = (order) => load(order).then(() => log(`priced order ${order}`));

  async function checkOut(order) {
    await price(order);
    return `order ${order} is paid`;
  }

  return http.createServer((request, response) => {
    requestId.run(request.headers['x-request-id'], async () => {
      response.end(await checkOut(request.url.slice('/orders/'.length)));
    });
  });
}

module.exports = { createServer };
