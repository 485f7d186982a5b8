'use strict';
// A pool and a batcher, both of which keep plain callbacks.

const waiting = [];
setInterval(() => waiting.shift()?.(), 10).unref();

function acquire(callback) {
  waiting.push(callback);
}

const batch = [];

function flush() {
  for (const { item, callback } of batch.splice(0)) callback(item.length);
}

function loadPrice(item, callback) {
  if (batch.push({ item, callback }) === 1) setTimeout(flush, 100);
}

module.exports = { acquire, loadPrice };
