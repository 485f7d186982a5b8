'use strict';
// For each message { port, path, requests }, sends that many over new connections, and answers with
// their p99 in microseconds. Load generators report whole milliseconds, which is too coarse here.

const net = require('node:net');
const { quantile } = require('../statistics');

const CONNECTIONS = 16;
const HEADERS = `Host: bench\r\ntraceparent: 00-${'a'.repeat(32)}-${'b'.repeat(16)}-01\r\n`;

process.on('message', ({ port, path, requests }) => {
  const request = Buffer.from(`GET ${path} HTTP/1.1\r\n${HEADERS}\r\n`);
  const latencies = [];
  let unsent = requests;

  function send(socket, isFirst) {
    if (unsent-- <= 0) return socket.end();
    const start = performance.now();
    // Each service writes its small response in one piece.
    socket.once('data', (response) => {
      if (!response.includes('200 OK')) throw new Error(`The service answered ${response}`);
      // The first has waited for its connection too.
      latencies.push(isFirst ? 0 : (performance.now() - start) * 1000);
      if (latencies.length === requests) process.send(quantile(latencies, 0.99));
      send(socket, false);
    });
    socket.write(request);
  }
  for (let i = 0; i < CONNECTIONS; i++) send(net.connect(port, '127.0.0.1'), true);
});
process.on('disconnect', () => process.exit());
