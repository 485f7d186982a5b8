'use strict';
// A shop with one fault of each kind. It makes a few requests to itself and then tries to exit:
//
//   node lib/cli/main.js doctor --timeout 2 examples/doctor/server.js

const { AsyncLocalStorage } = require('node:async_hooks');
const { pbkdf2Sync } = require('node:crypto');
const http = require('node:http');
const { acquire, loadPrice } = require('./database');

const requestId = new AsyncLocalStorage();
const log = (message) => console.log(`[${requestId.getStore() ?? '?'}] ${message}`);

const routes = {
  orders(request, response) {
    acquire(() => {
      log('listing orders');
      response.end();
    });
  },
  price(request, response) {
    loadPrice(request.url, (price) => {
      log(`${request.url} costs ${price}`);
      response.end();
    });
  },
  login(request, response) {
    response.end(pbkdf2Sync('password', 'salt', 1_000_000, 32, 'sha512'));
  },
  subscribe(request, response) {
    setInterval(() => log('checking for news'), 60_000);
    response.end();
  },
};

let lastId = 0;
const server = http.createServer((request, response) => {
  requestId.run(++lastId, routes[request.url.split('/')[1]], request, response);
});

server.listen(0, '127.0.0.1', async () => {
  const get = (path) => fetch(`http://127.0.0.1:${server.address().port}${path}`);
  await get('/orders');
  await Promise.all([get('/price/tea'), get('/price/milk')]);
  await get('/login');
  await get('/subscribe');
  server.close(() => console.log('server closed'));
  server.closeAllConnections();
});
