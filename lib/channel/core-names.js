'use strict';
// The channels of Node core, on any major. Node's registry is private, so one that was made before
// a pattern was observed can be found only by its name.

/** @type {(prefix: string, endings: string) => string[]} */
const under = (prefix, endings) => endings.split(' ').map((ending) => prefix + ending);

/** @param {string} name */
const traced = (name) => under(`tracing:${name}:`, 'start end asyncStart asyncEnd error');

module.exports = [
  'child_process',
  'crypto.fips.indicator',
  'process.execve',
  'sqlite.db.query',
  'udp.socket',
  'worker_threads',
  ...under('console.', 'debug error info log warn'),
  ...under('http.client.', 'request.created request.error request.start response.finish'),
  ...under('http.server.', 'request.start response.created response.finish'),
  ...under('http2.client.stream.', 'bodyChunkSent bodySent close created error finish start'),
  ...under('http2.server.stream.', 'close created error finish start'),
  ...under('locks.request.', 'end grant miss start'),
  ...under('net.', 'client.socket server.socket'),
  ...under('node:permission-model:', 'addon child ffi fs inspector net wasi worker'),
  ...under('quic.endpoint.', 'busy.change closed closing connect created error listen'),
  ...under('quic.session.', 'application closed closing created.client created.server'),
  ...under('quic.session.', 'early.rejected error goaway handshake new.token open.stream'),
  ...under('quic.session.', 'path.validation receive.datagram receive.datagram.status'),
  ...under('quic.session.', 'receive.origin received.stream send.datagram ticket update.key'),
  ...under('quic.session.', 'version.negotiation'),
  ...under('quic.stream.', 'blocked closed headers info reset trailers'),
  ...under('undici:client:', 'beforeConnect connected connectError sendHeaders'),
  ...under('undici:proxy:', 'connected'),
  ...under('undici:request:', 'bodyChunkReceived bodyChunkSent bodySent create error headers'),
  ...under('undici:request:', 'trailers'),
  ...under('undici:websocket:', 'close open ping pong socket_error'),
  ...['child_process.spawn', 'module.import', 'module.require'].flatMap(traced),
  ...['net.server.listen', 'node.test'].flatMap(traced),
];
