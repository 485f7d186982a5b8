'use strict';

const assert = require('node:assert');
const { runNode, runProgram } = require('../support/program');

const example = require.resolve('../../examples/addon');
const withAddon = (body) => runProgram(body, { args: [example] });

describe('actx.h, through the example addon', () => {
  before(async () => {
    const { code, stderr } = await runNode(['examples/addon/build.js']);
    assert.strictEqual(code, 0, stderr);
  });

  it("reads and runs actx's storages and Node's", async () => {
    const seen = await withAddon(async (actx, example) => {
      const addon = require(example);
      const seen = [];
      for (const { AsyncLocalStorage } of [actx, require('node:async_hooks')]) {
        const storage = new AsyncLocalStorage();
        seen.push(storage.run('from JS', () => addon.read(storage)));
        const later = new Promise((resolve) => {
          addon.run(storage, 'from C', () => setImmediate(() => resolve(storage.getStore())));
        });
        seen.push(storage.getStore(), await later);
      }
      return seen;
    });
    const each = ['from JS', undefined, 'from C'];
    assert.deepStrictEqual(seen, [...each, ...each]);
  });

  it('passes an exception on, and leaves the store', async () => {
    const after = await withAddon((actx, example) => {
      const storage = new actx.AsyncLocalStorage();
      storage.enterWith('outer');
      const addon = require(example);
      assert.throws(() => addon.run(storage, 'inner', () => assert.fail('thrown')), /thrown/);
      storage.run('remembered', addon.remember);
      assert.throws(() => addon.recall(() => assert.fail('again')), /again/);
      return storage.getStore();
    });
    assert.strictEqual(after, 'outer');
  });

  it('captures both kinds of store, until the context is released', async () => {
    const seen = await withAddon(async (actx, example) => {
      const addon = require(example);
      const ours = new actx.AsyncLocalStorage();
      const nodes = new (require('node:async_hooks').AsyncLocalStorage)();
      const store = new WeakRef({ name: 'ours' });
      ours.run(store.deref(), () => nodes.run('nodes', addon.remember));
      const collect = () => new Promise((resolve) => setTimeout(() => resolve(globalThis.gc())));
      await collect();
      const seen = [];
      addon.recall(() => seen.push(ours.getStore().name, nodes.getStore()));
      addon.remember();
      await collect();
      await collect();
      return [...seen, ours.getStore(), store.deref()];
    });
    assert.deepStrictEqual(seen, ['ours', 'nodes', undefined, undefined]);
  });

  it('completes queued work in the context that queued it', async () => {
    const seen = await withAddon((actx, example) => {
      const storage = new actx.AsyncLocalStorage();
      const count = (limit) =>
        new Promise((resolve) => {
          require(example).count(limit, (found) => resolve([storage.getStore(), found]));
        });
      return Promise.all([100000, 10, 1000].map((limit) => storage.run(limit, count, limit)));
    });
    assert.deepStrictEqual(Object.fromEntries(seen), { 100000: 9592, 10: 4, 1000: 168 });
  });

  it("reports a completion's exception as uncaught, in its context", async () => {
    const seen = await withAddon((actx, example) => {
      const storage = new actx.AsyncLocalStorage();
      const seen = [];
      process.once('uncaughtException', (error) => seen.push(error.message, storage.getStore()));
      process.once('beforeExit', () => seen.push(storage.getStore()));
      storage.run('request', () => require(example).count(10, () => assert.fail('late')));
      return seen;
    });
    assert.deepStrictEqual(seen, ['late', 'request', undefined]);
  });

  it('publishes from the thread pool', async () => {
    const messages = await withAddon(async (actx, example) => {
      const messages = [];
      actx.subscribe('primes.progress', (message) => messages.push(message));
      await new Promise((resolve) => require(example).count(2000, resolve));
      while (messages.length < 3) await new Promise(setImmediate);
      return messages;
    });
    assert.deepStrictEqual(messages, [
      { found: 100, at: 541 },
      { found: 200, at: 1223 },
      { found: 300, at: 1987 },
    ]);
  });

  it('survives a worker that is terminated with work in flight', async () => {
    const code = await withAddon(async (_, example) => {
      const { Worker } = require('node:worker_threads');
      const source = `const { workerData, parentPort } = require('node:worker_threads');
        for (let i = 0; i < 8; i++) require(workerData).count(400000, () => {});
        parentPort.postMessage('queued');
        for (;;);`;
      const worker = new Worker(source, { eval: true, workerData: example });
      await require('node:events').once(worker, 'message');
      return worker.terminate();
    });
    assert.strictEqual(code, 1);
  });

  it('refuses what is not actx, a storage or a context', async () => {
    const codes = await withAddon((_, example) => {
      const addon = require(example);
      const lateCalls = [];
      addon.run({ run: (_, callback) => lateCalls.push(callback) }, 1, () => {});
      const misuses = [
        () => addon.connect({}),
        () => addon.connect({ [Symbol.for('actx.entry')]: {} }),
        () => addon.read(7),
        () => addon.run({}, 1, () => {}),
        () => addon.recall(() => {}),
        lateCalls[0],
      ];
      return misuses.map((misuse) => {
        try {
          return misuse();
        } catch (error) {
          return error.code;
        }
      });
    });
    assert.deepStrictEqual(codes, [...Array(5).fill('ERR_INVALID_ARG_TYPE'), 'ERR_INVALID_STATE']);
  });
});
