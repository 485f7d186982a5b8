'use strict';

const { once } = require('node:events');
const { BroadcastChannel, Worker } = require('node:worker_threads');
const { byMajor, faster, noWorse, withinOfBuiltin } = require('../targets');

const heard = { count: 0 };
// Counts without ever leaving the small integers.
const newSubscriber = () => () => void (heard.count ^= 1);
const MESSAGE = { id: 1 };

// Node 24.16 aborts once 1,024 strings have named a channel.
const manyNames = byMajor({ 20: String, 24: Symbol, 26: String });

function channelWith(api, subscribers) {
  const channel = api.channel('bench');
  for (let i = 0; i < subscribers; i++) channel.subscribe(newSubscriber());
  return channel;
}

function subscribedTracing(api) {
  const tracing = api.tracingChannel('bench');
  for (const event of ['start', 'end', 'asyncStart', 'asyncEnd', 'error']) {
    tracing[event].subscribe(newSubscriber());
  }
  return tracing;
}

const publishRow = (subscribers) => ({
  name: `publish to ${subscribers}`,
  target: noWorse,
  prepare(api) {
    const channel = channelWith(api, subscribers);
    return (n) => {
      for (let i = 0; i < n; i++) channel.publish(MESSAGE);
    };
  },
});

const churnRow = (name, others, target) => ({
  name,
  target,
  prepare(api) {
    const channel = channelWith(api, others);
    const subscriber = newSubscriber();
    return (n) => {
      for (let i = 0; i < n; i++) {
        channel.subscribe(subscriber);
        channel.unsubscribe(subscriber);
      }
    };
  },
});

const lookUpRow = (count) => ({
  name: `look-up among ${count.toLocaleString('en')}`,
  target: faster(2),
  prepare(api) {
    const channels = Array.from({ length: count }, (_, i) =>
      api.channel((count > 500 ? manyNames : String)(`app.part${i}.event`)),
    );
    let next = 0;
    const loop = (n) => {
      for (let i = 0; i < n; i++) {
        next = (next + 7919) % count;
        if (api.channel(names[next]) !== channels[next]) throw new Error('Another channel');
      }
    };
    const names = channels.map(({ name }) => name);
    loop(count * 4);
    return loop;
  },
});

const runStoresRow = (name, storages, target) => ({
  name,
  target,
  prepare(api) {
    const channel = api.channel('bench');
    const bound = Array.from({ length: storages }, () => new api.AsyncLocalStorage());
    for (const storage of bound) channel.bindStore(storage, (message) => message.id);
    const read = () => bound[0].getStore();
    return (n) => {
      for (let i = 0; i < n; i++) heard.count ^= channel.runStores(MESSAGE, read);
    };
  },
});

const PUBLISHER = `
  const { BroadcastChannel, parentPort, workerData } = require('node:worker_threads');
  const message = { id: 1, path: '/orders', body: Buffer.alloc(workerData.bytes, 'x').toString() };
  const channel = workerData.actx ? require(workerData.actx).channel('bench') : new BroadcastChannel('bench');
  parentPort.on('message', (count) => {
    if (workerData.actx) for (let i = 0; i < count; i++) channel.publish(message);
    else for (let i = 0; i < count; i++) channel.postMessage(message);
  });
  parentPort.postMessage('ready');
`;

const threadRow = (name, bytes, target) => ({
  name,
  target,
  async prepare(api, subject) {
    let left, done;
    const hear = () => --left === 0 && done();
    if (subject === 'actx') api.observe('bench', hear, { threads: true });
    else new BroadcastChannel('bench').onmessage = hear;
    const actx = subject === 'actx' && require.resolve('actx');
    const worker = new Worker(PUBLISHER, { eval: true, workerData: { actx, bytes } });
    await once(worker, 'message');
    return (n) =>
      new Promise((resolve) => {
        [left, done] = [n, resolve];
        worker.postMessage(n);
      });
  },
});

module.exports = [
  {
    name: 'hasSubscribers guard',
    target: noWorse,
    prepare(api) {
      const channel = channelWith(api, 0);
      return (n) => {
        for (let i = 0; i < n; i++) if (channel.hasSubscribers) channel.publish({ i });
      };
    },
  },
  ...[0, 1, 10].map(publishRow),
  churnRow('subscribe and unsubscribe, active', 1, faster(2)),
  churnRow('subscribe and unsubscribe, among 100', 100, faster(2)),
  churnRow('first subscribe and last unsubscribe', 0, withinOfBuiltin(25)),
  ...[10, 100_000].map(lookUpRow),
  {
    name: 'create a channel',
    async measure(api) {
      const start = process.hrtime.bigint();
      const channels = Array.from({ length: 100_000 }, (_, i) =>
        api.channel(manyNames(`app.part${i}`)),
      );
      return Number(process.hrtime.bigint() - start) / channels.length;
    },
  },
  {
    name: 'traceSync, unsubscribed',
    prepare(api) {
      const tracing = api.tracingChannel('bench');
      const work = (value) => value & 1;
      return (n) => {
        for (let i = 0; i < n; i++) heard.count ^= tracing.traceSync(work, MESSAGE, null, i);
      };
    },
  },
  {
    name: 'traceSync',
    target: faster(2),
    prepare(api) {
      const tracing = subscribedTracing(api);
      const work = (value) => value & 1;
      return (n) => {
        for (let i = 0; i < n; i++) heard.count ^= tracing.traceSync(work, { i }, null, i);
      };
    },
  },
  {
    name: 'tracePromise',
    target: faster(2),
    subjects: ['actx', 'builtin', 'floor'],
    prepare(api, subject) {
      const tracing = subscribedTracing(api);
      const work = async (value) => value;
      const same = (value) => value;
      // Whoever traces a promise must at least derive another from it.
      if (subject === 'floor') {
        return async (n) => {
          for (let i = 0; i < n; i++) await work(i).then(same, same);
        };
      }
      return async (n) => {
        for (let i = 0; i < n; i++) await tracing.tracePromise(work, { i }, null, i);
      };
    },
  },
  {
    name: 'traceCallback',
    target: faster(2),
    prepare(api) {
      const tracing = subscribedTracing(api);
      const work = (value, callback) => callback(null, value);
      const callback = newSubscriber();
      return (n) => {
        for (let i = 0; i < n; i++) tracing.traceCallback(work, -1, { i }, null, i, callback);
      };
    },
  },
  runStoresRow('runStores with a storage', 1, byMajor({ 20: faster(2), 24: faster(5) })),
  runStoresRow('runStores with 4 storages', 4),
  threadRow('worker to main thread, small', 8, faster(2)),
  threadRow('worker to main thread, 64 KiB', 65_536, noWorse),
];
