'use strict';
// For each message { port, requests }, sends that many and answers with their p99 in microseconds.
// Load generators report whole milliseconds, which is too coarse here.

const net = require('node:net');
const { quantile } = require('../statistics');

const CONNECTIONS = 16;
const REQUEST = Buffer.from(
  `GET /order/1 HTTP/1.1\r\nHost: bench\r\ntraceparent: 00-${'a'.repeat(32)}-${'b'.repeat(16)}-01\r\n\r\n`,
);

let sockets;

process.on('message', ({ port, requests }) => {
  sockets ??= Array.from({ length: CONNECTIONS }, () => net.connect(port, '127.0.0.1'));
  const latencies = [];
  let unsent = requests;

  function send(socket) {
    if (unsent-- <= 0) return;
    const start = performance.now();
    // The service writes each small response in one piece.
    socket.once('data', (response) => {
      if (!response.includes('200 OK')) throw new Error(`The service answered ${response}`);
      latencies.push((performance.now() - start) * 1000);
      if (latencies.length === requests) process.send(quantile(latencies, 0.99));
      send(socket);
    });
    socket.write(REQUEST);
  }
  sockets.forEach(send);
});
process.on('disconnect', () => process.exit());
