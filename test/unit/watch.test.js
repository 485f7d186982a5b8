'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const { watchLoop } = require('actx');
const { runProgram } = require('../support/program');

describe('watchLoop: the API', () => {
  it('refuses bad options', () => {
    const refusals = {
      ERR_INVALID_ARG_TYPE: [
        null,
        { threshold: '1' },
        { onBlock: 1 },
        { sample: '' },
        { output: {} },
      ],
      ERR_OUT_OF_RANGE: [{ threshold: 0 }, { threshold: NaN }, { sample: 0 }, { output: -1 }],
      ERR_INVALID_ARG_VALUE: [{ output: 1.5 }, { outputInterval: 100 }],
      EBADF: [{ output: 2 ** 30 }],
      ENOTDIR: [{ output: `${__filename}/blocks` }],
    };
    const readOnly = fs.openSync(__filename, 'r');
    refusals.EBADF.push({ output: readOnly });
    for (const [code, list] of Object.entries(refusals)) {
      for (const options of list) assert.throws(() => watchLoop(options), { code });
    }
    fs.closeSync(readOnly);
  });

  it('says that loopTime() needs sampling', () => {
    const watcher = watchLoop();
    watcher[Symbol.dispose]();
    assert.throws(() => watcher.loopTime(), { code: 'ERR_INVALID_STATE' });
  });

  it('runs 32 watchers, refuses one more, and takes another once one has stopped', () => {
    const watchers = Array.from({ length: 32 }, () => watchLoop());
    try {
      assert.throws(() => watchLoop(), { code: 'ERR_OUT_OF_RANGE', message: /32 watchers/ });
      watchers[0].stop();
      watchers.push(watchLoop());
    } finally {
      for (const watcher of watchers) watcher.stop();
    }
  });

  it('gives each watcher its own blocks, and publishes each block once', async () => {
    const seen = await runProgram(async ({ watchLoop: watch, subscribe }) => {
      const { storage, burn } = require('../fixtures/watch-scenes');
      const { setTimeout: sleep } = require('node:timers/promises');
      const labels = { low: [], same: [], high: [], channel: [] };
      const into = (name) => (block) => block.label && labels[name].push(block.label);
      subscribe('actx.block', into('channel'));
      watch({ threshold: 40, onBlock: into('low') });
      watch({ threshold: 40, onBlock: into('same') });
      watch({ threshold: 60_000, onBlock: into('high') });
      for (const label of ['a', 'b']) await sleep(1).then(() => storage.run(label, burn, 150));
      return labels;
    });
    const both = ['a', 'b'];
    assert.deepStrictEqual(seen, { low: both, same: both, high: [], channel: both });
  });

  it('calls onBlock under no context, and lets it stop the watcher', async () => {
    const stores = await runProgram(async ({ watchLoop: watch }) => {
      const { storage, burn } = require('../fixtures/watch-scenes');
      const seen = [];
      await storage.run('request', async () => {
        const keepAlive = setInterval(() => {}, 1000);
        await new Promise((resolve) => {
          const onBlock = () => resolve(seen.push(storage.getStore()), watcher.stop());
          const watcher = watch({ threshold: 30, onBlock });
          burn(40);
        });
        clearInterval(keepAlive);
        burn(40);
      });
      return seen.slice(0, 1);
    });
    assert.deepStrictEqual(stores, [undefined]);
  });

  it('makes what onBlock throws an uncaught exception, and carries on', async () => {
    const caught = await runProgram(async ({ watchLoop: watch }) => {
      const { burn } = require('../fixtures/watch-scenes');
      const keepAlive = setInterval(() => {}, 1000);
      const watcher = watch({ threshold: 30, onBlock: () => assert.fail('from onBlock') });
      const messages = [];
      while (messages.length < 2) {
        burn(40);
        const error = await new Promise((resolve) => process.on('uncaughtException', resolve));
        messages.push(error.message);
      }
      clearInterval(keepAlive);
      watcher.stop();
      return messages;
    });
    assert.deepStrictEqual(caught, ['from onBlock', 'from onBlock']);
  });

  it('sleeps while the loop is idle, and leaves no thread once stopped', async function () {
    if (process.platform !== 'linux') this.skip();
    const { wakeUps, left } = await runProgram(async ({ watchLoop: watch }) => {
      const { readdirSync, readFileSync, existsSync } = require('node:fs');
      const { setTimeout: sleep } = require('node:timers/promises');
      const before = readdirSync('/proc/self/task');
      const watcher = watch({ sample: 1 });
      const task = readdirSync('/proc/self/task').find((id) => !before.includes(id));
      const switches = (id) =>
        /^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`/proc/self/task/${id}/status`))[1];
      const total = () => Number(switches(task)) + Number(switches(process.pid));
      const counts = [];
      while (counts.length < 20 && !(counts.at(-1) < 20)) {
        const start = total();
        await sleep(200);
        counts.push(total() - start);
      }
      watcher.stop();
      await sleep(50);
      return { wakeUps: counts.at(-1), left: existsSync(`/proc/self/task/${task}`) };
    });
    assert.ok(wakeUps < 20, `${wakeUps}`);
    assert.strictEqual(left, false);
  });
});
