'use strict';

const fs = require('node:fs');
const { faster, noWorse, withinOfFloor, taxAtMost, byMajor } = require('../targets');
const {
  storageFor,
  inRequest,
  chainOf,
  timerBatches,
  spanRequests,
  WITH_FLOOR,
} = require('../workloads');

const one = () => 1;

module.exports = [
  {
    name: 'getStore',
    target: faster(2),
    prepare: inRequest((storage) => (n) => {
      let sum = 0;
      for (let i = 0; i < n; i++) sum ^= storage.getStore().id;
      return sum;
    }),
  },
  {
    name: 'run',
    target: byMajor({ 20: faster(2), 24: faster(10) }),
    prepare(api) {
      const storage = new api.AsyncLocalStorage();
      const read = () => storage.getStore();
      return (n) => {
        let sum = 0;
        for (let i = 0; i < n; i++) sum ^= storage.run(i, read);
        return sum;
      };
    },
  },
  {
    name: 'run and reads among 8 storages',
    target: byMajor({ 20: faster(2), 24: faster(20) }),
    prepare(api) {
      const storages = Array.from({ length: 8 }, () => new api.AsyncLocalStorage());
      const readTwo = (i) => storages[i & 7].getStore() ^ storages[(i + 3) & 7].getStore();
      function loop(n) {
        let sum = 0;
        for (let i = 0; i < n; i++) sum ^= storages[i & 7].run(i, readTwo, i);
        return sum;
      }
      return storages.reduce((inner, storage) => (n) => storage.run(-1, inner, n), loop);
    },
  },
  {
    name: 'bind and call',
    target: faster(10),
    prepare: inRequest((_, api) => (n) => {
      for (let i = 0; i < n; i++) api.AsyncLocalStorage.bind(one)();
    }),
  },
  {
    name: 'snapshot and call',
    target: faster(10),
    prepare: inRequest((_, api) => (n) => {
      for (let i = 0; i < n; i++) api.AsyncLocalStorage.snapshot()(one);
    }),
  },
  {
    name: 'await loop',
    subjects: WITH_FLOOR,
    target: byMajor({ 20: taxAtMost(3, 4), 22: withinOfFloor(10) }),
    prepare: inRequest(() => async (n) => {
      for (let i = 0; i < n; i++) await i;
    }),
  },
  {
    name: 'request of 10 spans and 40 awaits',
    subjects: WITH_FLOOR,
    target: byMajor({ 20: taxAtMost(1, 2), 22: taxAtMost(1, 5) }),
    prepare: spanRequests,
  },
  {
    name: 'request that also uses a built-in storage',
    target: noWorse,
    prepare(api) {
      const other = new (require('../../lib/builtin').asyncHooks.AsyncLocalStorage)();
      const requests = spanRequests(api);
      return async (n) => {
        for (let i = 0; i < n; i++) await other.run(i, requests, 1);
      };
    },
  },
  {
    name: 'nextTick chain',
    subjects: WITH_FLOOR,
    target: byMajor({ 20: faster(0.9), 22: faster(0.7), 24: noWorse }),
    prepare: inRequest(() => chainOf(process.nextTick)),
  },
  {
    name: 'setImmediate chain',
    subjects: WITH_FLOOR,
    target: noWorse,
    prepare: inRequest(() => chainOf(setImmediate)),
  },
  {
    name: 'timers, 20,000 at a time',
    subjects: WITH_FLOOR,
    target: noWorse,
    prepare: inRequest(() => timerBatches),
  },
  {
    name: 'fs.stat chain',
    subjects: WITH_FLOOR,
    target: noWorse,
    prepare: inRequest(() => chainOf((next) => fs.stat(__filename, next))),
  },
  {
    name: 'heap per request, 100,000 in flight',
    unit: 'bytes',
    subjects: WITH_FLOOR,
    flags: ['--expose-gc'],
    rounds: 3,
    target: noWorse,
    measure(api, subject) {
      const storage = storageFor(api, subject);
      const pending = [];
      const wait = async () => void (await new Promise((resolve) => pending.push(resolve)));
      const handle = async () => void (await storage.run({}, wait));
      const heap = () => (globalThis.gc(), process.memoryUsage().heapUsed);
      const before = heap();
      for (let id = 0; id < 1e5; id++) storage.run({ id }, handle);
      return (heap() - before) / pending.length;
    },
  },
];
