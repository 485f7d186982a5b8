'use strict';

const assert = require('node:assert');
const { createTracker } = require('actx');
const { runNode, runProgram } = require('../support/program');

describe('a tracker', () => {
  it('refuses bad arguments', () => {
    const wrongTypes = [null, 1, { promises: 1 }, { stacks: 'all' }, { trace: 1 }, { onError: 1 }];
    for (const options of wrongTypes) {
      assert.throws(() => createTracker(options), { code: 'ERR_INVALID_ARG_TYPE' });
    }
    const wrongValues = [
      { trace: '' },
      { trace: 'a\0b' },
      { only: 1 },
      { only: 'handles', promises: true },
    ];
    for (const options of wrongValues) {
      assert.throws(() => createTracker(options), { code: 'ERR_INVALID_ARG_VALUE' });
    }
    assert.throws(() => createTracker({ maxResources: 0 }), { code: 'ERR_OUT_OF_RANGE' });
    assert.throws(() => createTracker().chain('1'), { code: 'ERR_INVALID_ARG_TYPE' });
  });

  it('sees nothing before start(), stands still after stop(), and starts afresh', () =>
    runProgram(async ({ createTracker }) => {
      const turn = () => new Promise(setImmediate);
      const [tracker, throughout] = [createTracker(), createTracker().start()];
      await turn();
      assert.deepStrictEqual([Object.keys(tracker.stats()), tracker.alive()], [['loop'], []]);
      tracker.stop().start();
      await turn();
      tracker.start();
      const timer = setTimeout(() => {}, 60_000);
      const stopped = [tracker.stop().stats(), tracker.alive()];
      assert.deepStrictEqual([stopped[0].Immediate.created, stopped[1][0].id], [1, Number(timer)]);
      await turn();
      assert.deepStrictEqual([tracker.stats(), tracker.alive()], stopped);
      clearTimeout(timer);
      tracker.start();
      await turn();
      tracker[Symbol.dispose]();
      await turn();
      assert.deepStrictEqual(Object.keys(tracker.stats()), ['Immediate', 'loop']);
      assert.strictEqual(tracker.stats().Immediate.created, 1);
      assert.strictEqual(throughout.stats().Immediate.created, 5);
    }));

  it('causes no event, and does not hold the loop open', async () => {
    const seen = await runProgram(({ createTracker }) => {
      const types = [];
      require('node:async_hooks')
        .createHook({ init: (_, type) => types.push(type) })
        .enable();
      const tracker = createTracker({ promises: true, stacks: true, trace: '/dev/null' }).start();
      for (const method of ['stats', 'alive', 'labels', 'usage']) tracker[method]();
      return types;
    });
    assert.deepStrictEqual(seen, []);
  });

  it('keeps no resource or store alive', () =>
    runProgram(async ({ createTracker, labelRequests, AsyncLocalStorage, AsyncResource }) => {
      const storage = new AsyncLocalStorage();
      labelRequests(storage, (store) => store.route);
      createTracker({ promises: true, stacks: true }).start();
      const references = storage.run({ route: 'a' }, () => {
        const made = [
          new AsyncResource('Job'),
          new Promise(() => {}),
          setTimeout(() => {}, 1e4).close(),
        ];
        return [storage.getStore(), ...made].map((object) => new WeakRef(object));
      });
      await new Promise(setImmediate);
      globalThis.gc();
      assert.deepStrictEqual(
        references.map((each) => each.deref()),
        Array(4).fill(undefined),
      );
    }));

  it('counts the resources that it has no room for, and recovers', () =>
    runProgram(async ({ createTracker }) => {
      const tracker = createTracker({ maxResources: 100 }).start();
      const timers = Array.from({ length: 150 }, () => setTimeout(() => {}, 60_000));
      const { created, alive } = tracker.stats().Timeout;
      assert.deepStrictEqual([created, alive, tracker.usage().droppedResources], [150, 100, 50]);
      timers.forEach(clearTimeout);
      assert.strictEqual(tracker.stats().Timeout.alive, 0);
      for (let i = 0; i < 300; i++) await new Promise(setImmediate);
      assert.strictEqual(tracker.stats().Immediate.callbacks, 300);
      assert.strictEqual(tracker.usage().droppedResources, 50);
    }));

  it('forgets ended resources without being asked anything', () =>
    runProgram(async ({ createTracker }) => {
      const tracker = createTracker().start();
      for (let i = 0; i < 200; i++) {
        const timers = Array.from({ length: 100 }, () => setTimeout(() => {}, 60_000));
        await new Promise(setImmediate);
        timers.forEach(clearTimeout);
      }
      assert.ok(tracker.usage().resources < 2000);
    }));

  it('stays flat over many resources and labels', async () => {
    const { code, stdout, stderr } = await runNode([
      '--expose-gc',
      'test/soak/tracker-memory.js',
      '500000',
      '10000',
    ]);
    assert.strictEqual(code, 0, stdout + stderr);
  });

  it('can be asked, stopped and started from inside a hook or one of its own questions', () =>
    runProgram(async ({ createTracker, createHook }) => {
      const tracker = createTracker({ stacks: true }).start();
      const hook = createHook({ init: () => tracker.stop().start().alive() }).enable();
      await new Promise(setImmediate);
      hook.disable();
      const timers = [1, 2, 3].map(() => setTimeout(() => {}, 60_000));
      let asked = 0;
      Object.defineProperty(timers[0], '_destroyed', {
        configurable: true,
        get() {
          if (asked++ === 0) tracker.stop().start();
          return false;
        },
        set() {},
      });
      tracker.stats();
      timers.forEach(clearTimeout);
      await new Promise(setImmediate);
      assert.ok(asked > 0);
      assert.strictEqual(tracker.stats().Immediate.callbacks, 1);
    }));

  it('goes on counting after a stack overflow', () =>
    runProgram(async ({ createTracker, AsyncResource }) => {
      const tracker = createTracker({ stacks: 'handles' }).start();
      const recurse = () => {
        new AsyncResource('Deep');
        recurse();
      };
      assert.throws(recurse, RangeError);
      await new Promise(setImmediate);
      assert.strictEqual(tracker.stats().Immediate.callbacks, 1);
      assert.strictEqual(tracker.usage().droppedEvents, 0);
    }));

  it('works in a worker, apart from the main thread', () =>
    runProgram(async ({ createTracker }) => {
      const { Worker } = require('node:worker_threads');
      const tracker = createTracker().start();
      const source = `
        const tracker = require('actx').createTracker().start();
        setTimeout(() => {}, 7);
        require('node:worker_threads').parentPort.postMessage(tracker.alive());`;
      const [rows] = await require('node:events').once(
        new Worker(source, { eval: true }),
        'message',
      );
      assert.strictEqual(rows.find((row) => row.type === 'Timeout').detail, '7 ms');
      assert.strictEqual(tracker.stats().Timeout, undefined);
    }));
});
