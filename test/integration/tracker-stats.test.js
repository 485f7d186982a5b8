'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe('tracker.stats()', () => {
  it('counts as many resources and callbacks as a built-in hook does', () =>
    runProgram(async ({ createTracker }) => {
      const expected = {};
      const types = new Map();
      const hook = require('node:async_hooks').createHook({
        init(id, type) {
          if (type === 'PROMISE') return;
          types.set(id, (expected[type] ??= { created: 0, callbacks: 0 }));
          expected[type].created++;
        },
        before: (id) => types.has(id) && types.get(id).callbacks++,
      });
      const tracker = createTracker().start();
      hook.enable();
      for (let i = 0; i < 3000; i++) process.nextTick(queueMicrotask, () => setImmediate(() => {}));
      await require('node:fs').promises.readFile('package.json');
      await new Promise((resolve) => setTimeout(resolve, 1));
      const counted = Object.entries(tracker.stats())
        .filter(([, row]) => row.created > 0)
        .map(([type, { created, callbacks }]) => [type, { created, callbacks }]);
      assert.deepStrictEqual(Object.fromEntries(counted), expected);
      assert.strictEqual(expected.Microtask.callbacks, 3000);
      assert.strictEqual(tracker.stats().TickObject.alive, 0);
    }));

  it('counts and times promises only when asked to', () =>
    runProgram(async ({ createTracker }) => {
      await null;
      const [plain, full] = [false, true].map((promises) => createTracker({ promises }).start());
      let promise = Promise.resolve();
      const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      for (let i = 0; i < 5000; i++) promise = promise.then(i === 100 ? wait : () => {});
      await promise;
      assert.strictEqual(plain.stats().PROMISE, undefined);
      const { created, alive, callbacks, run } = full.stats().PROMISE;
      assert.deepStrictEqual([created, alive, callbacks], [5002, 1, 5001]);
      assert.ok(run.max >= 19 && run.p99 < 19, JSON.stringify(run));
    }));

  it('gives totals and percentiles, and counts a nested scope once', () =>
    runProgram(({ createTracker, AsyncResource }) => {
      const timed = (ms) => {
        const start = performance.now();
        while (performance.now() - start < ms);
        return performance.now() - start;
      };
      const tracker = createTracker().start();
      const start = performance.now();
      const [outer, inner] = [new AsyncResource('Outer'), new AsyncResource('Inner')];
      const waited = timed(10);
      let own;
      const nested = [];
      outer.runInAsyncScope(() => {
        own = timed(10);
        for (let i = 0; i < 20; i++)
          inner.runInAsyncScope(() => nested.push(timed(i < 17 ? 1 : 10)));
      });
      const whole = performance.now() - start;
      const { Outer, Inner } = tracker.stats();
      nested.sort((a, b) => a - b);
      assert.ok(Outer.wait.total >= waited && Outer.run.total >= own);
      assert.ok(Inner.run.total >= nested.reduce((a, b) => a + b));
      assert.ok(Outer.wait.total + Outer.run.total + Inner.run.total <= whole);
      assert.ok(Inner.run.p50 >= nested[9] * 0.96 && Inner.run.p50 < Inner.run.p90);
      assert.ok(Inner.run.p90 >= nested[17] * 0.96 && Inner.run.max >= nested[19]);
      assert.strictEqual(Inner.callbacks, 20);
    }));

  it("gives the loop's turns, busy and idle time, and lag", () =>
    runProgram(async ({ createTracker }) => {
      const start = performance.now();
      const tracker = createTracker().start();
      const before = performance.eventLoopUtilization();
      for (let i = 0; i < 10; i++) await new Promise(setImmediate);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40);
      await new Promise((resolve) => setTimeout(resolve, 30));
      const { turns, busy, idle, lag } = tracker.stats().loop;
      assert.ok(turns >= 10 && turns < 20, `${turns}`);
      assert.ok(lag.max >= 39 && lag.p50 < lag.max && busy >= lag.max);
      assert.ok(Math.abs(idle - (performance.eventLoopUtilization().idle - before.idle)) < 1);
      assert.ok(busy + idle >= 60 && busy + idle <= performance.now() - start);
    }));

  it('closes the scopes that an uncaught exception leaves', () =>
    runProgram(async ({ createTracker, AsyncResource }) => {
      const tracker = createTracker().start();
      const fail = () => assert.fail('thrown on purpose');
      const caught = () => new Promise((resolve) => process.once('uncaughtException', resolve));
      process.nextTick(() => new AsyncResource('Inner').runInAsyncScope(fail));
      await caught();
      require('node:fs').stat('.', fail);
      await caught();
      await new Promise((resolve) => setTimeout(resolve, 1));
      const { TickObject, FSREQCALLBACK, Inner } = tracker.stats();
      assert.deepStrictEqual([TickObject.alive, FSREQCALLBACK.alive], [0, 0]);
      assert.ok(FSREQCALLBACK.run.total > 0 && Inner.run.total > 0);
    }));

  it('keeps odd type names apart, and folds those past the cap', () =>
    runProgram(({ createTracker, AsyncResource }) => {
      const tracker = createTracker().start();
      const names = ['__proto__', 'loop', 'x'.repeat(1000)];
      for (let i = 0; i < 2000; i++) new AsyncResource(names[i] ?? `type ${i}`);
      setImmediate(() => {});
      const { loop, ...types } = tracker.stats();
      assert.strictEqual(loop.turns, 0);
      assert.deepStrictEqual(Object.keys(types).slice(1, 4), [
        '__proto__',
        'loop (resource)',
        names[2],
      ]);
      assert.strictEqual(types.Immediate.created, 1);
      assert.ok(types['(other)'].created > 1000);
      assert.strictEqual(
        Object.values(types).reduce((sum, row) => sum + row.created, 0),
        2001,
      );
    }));
});

describe('tracker.labels()', () => {
  it('adds up the requests of each label', () =>
    runProgram(async ({ createTracker, labelRequests, AsyncLocalStorage }) => {
      const storage = new AsyncLocalStorage();
      labelRequests(storage, (route) => route);
      const tracker = createTracker().start();
      const serve = (route, ms) =>
        storage.run(route, async () => {
          await new Promise((resolve) => setTimeout(resolve, 5));
          await new Promise((resolve) => {
            setImmediate(() =>
              resolve(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)),
            );
          });
        });
      await Promise.all([serve('slow', 15), serve('slow', 15), serve('fast', 0)]);
      const timer = storage.run('fast', () => setTimeout(() => {}, 60_000));
      const { slow, fast, ...rest } = tracker.labels();
      clearTimeout(timer);
      const counts = (row) => [row.requests, row.created, row.alive, row.callbacks];
      assert.deepStrictEqual([counts(slow), counts(fast), rest], [[2, 4, 0, 4], [2, 3, 1, 2], {}]);
      assert.ok(slow.run >= 29 && slow.wait >= 6 && fast.run > 0);
    }));

  it('folds labels past the cap into (other), and mixes up none as their ids are reused', () =>
    runProgram(async ({ createTracker, labelRequests, AsyncLocalStorage }) => {
      const storage = new AsyncLocalStorage();
      labelRequests(storage, (route) => route);
      const tracker = createTracker().start();
      for (let i = 0; i < 3000; i++) {
        storage.run(`route ${i}`, () => process.nextTick(() => {}));
        if (i % 100 === 0) await new Promise(setImmediate);
        if (i % 300 === 50) globalThis.gc();
      }
      await new Promise(setImmediate);
      const { '(other)': other, ...named } = tracker.labels();
      assert.deepStrictEqual([other.requests, other.callbacks], [2000, 2000]);
      for (let i = 0; i < 1000; i++) assert.strictEqual(named[`route ${i}`].callbacks, 1);
    }));
});

describe('tracker.chain()', () => {
  it('names the causes of a resource after they have ended and been collected', () =>
    runProgram(async ({ createTracker }) => {
      const tracker = createTracker({ stacks: true }).start();
      const timer = await new Promise((resolve) => {
        setImmediate(function first() {
          require('node:fs').stat('.', () =>
            process.nextTick(() => resolve(setTimeout(() => {}, 60_000))),
          );
        });
      });
      for (let i = 0; i < 3000; i++) process.nextTick(() => {});
      await new Promise(setImmediate);
      globalThis.gc();
      const chain = tracker.chain(Number(timer));
      clearTimeout(timer);
      assert.deepStrictEqual(
        chain.map((row) => row.type),
        ['Timeout', 'TickObject', 'FSREQCALLBACK', 'Immediate'],
      );
      assert.ok(chain.slice(1).every((row, i) => row.id === chain[i].triggerId));
      assert.ok(chain[2].stack.some((frame) => frame.function === 'first'));
      assert.deepStrictEqual(tracker.chain(2 ** 40), []);
    }));

  it('keeps the root and the nearest 64 at every depth, and marks the gap', () =>
    runProgram(({ createTracker, AsyncResource }) => {
      const tracker = createTracker().start();
      const ids = [];
      const kept = new Map();
      const step = () => {
        ids.push(require('node:async_hooks').executionAsyncId());
        if (ids.length < 200 || ids.length % 997 === 0)
          kept.set(new AsyncResource('Leaf'), ids.length);
        if (ids.length < 20_000) return process.nextTick(step);
        for (const [leaf, depth] of kept) {
          const nearest = ids.slice(Math.max(depth - 64, 1), depth).reverse();
          const gap = depth > 65 ? [{ gap: true, skipped: depth - 65 }] : [];
          const expected = [leaf.asyncId(), ...nearest, ...gap, ids[0]];
          assert.deepStrictEqual(
            tracker.chain(leaf.asyncId()).map((row) => row.id ?? row),
            expected,
          );
        }
        assert.ok(tracker.usage().resources < 5000);
      };
      process.nextTick(step);
    }));

  it('passes through promises, and marks causes that it does not know', () =>
    runProgram(async ({ createTracker }) => {
      const tracker = createTracker({ promises: true });
      const timer = await new Promise((resolve) => {
        setImmediate(() => {
          tracker.start();
          const old = Promise.resolve();
          for (let i = 0; i < 2000; i++) Promise.resolve();
          setImmediate(() => old.then(() => resolve(setTimeout(() => {}, 60_000))));
        });
      });
      const chain = tracker.chain(Number(timer)).map((row) => row.type ?? row);
      clearTimeout(timer);
      const gap = { gap: true, skipped: undefined };
      assert.deepStrictEqual(chain, ['Timeout', 'PROMISE', gap, 'Immediate', gap]);
    }));
});
