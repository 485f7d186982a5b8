'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe('every public entry point', () => {
  it('answers wrong arguments with a clear error, and leaves the context as it was', async () => {
    const { names, unclear, wrongStore } = await runProgram(() =>
      require('../fixtures/misuse-api').misuseAll(),
    );
    for (const [name, value] of Object.entries(require('actx'))) {
      if (typeof value === 'function') assert.ok(names.includes(name), name);
    }
    assert.ok(names.includes('tracker.chain') && names.includes('tracingChannel.tracePromise'));
    assert.deepStrictEqual(wrongStore, []);
    assert.deepStrictEqual(unclear, []);
  });
});

describe('a stack overflow', () => {
  async function overflow(api, place, withEverything) {
    const { devNull } = require('node:os');
    const { switchOn } = require('../fixtures/everything');
    const features = withEverything && switchOn({ trace: devNull, output: devNull });
    const [storage, other] = [
      features.storage ?? new api.AsyncLocalStorage(),
      new api.AsyncLocalStorage(),
    ];
    const channel = api.channel('deep');
    const outcomes = [];
    const runs = () => storage.run({ route: 'inner' }, () => other.run('inner', runs));
    // Each padding makes the stack run out at another point inside actx.
    const padded = (padding, work) => (padding === 0 ? work() : padded(padding - 1, work) + 1);
    const attempt = (work) => {
      try {
        work();
      } catch (error) {
        outcomes.push(error.name);
      }
    };
    const places = {
      run: () => attempt(runs),
      hook() {
        const hook = api
          .createHook({ init: (_id, type) => type === 'DEEP' && attempt(runs) })
          .enable();
        new api.AsyncResource('DEEP');
        hook.disable();
      },
      subscriber() {
        channel.subscribe(runs);
        channel.publish({});
        channel.unsubscribe(runs);
      },
      boundStore() {
        channel.bindStore(other);
        const again = () => channel.runStores('inner', again);
        attempt(again);
      },
    };
    process.on('uncaughtException', (error) => outcomes.push(error.name));
    const store = { route: 'outer' };
    const isRight = () => storage.getStore() === store && other.getStore() === undefined;
    let wrong = 0;
    await storage.run(store, async () => {
      for (let padding = 0; padding < 12; padding++) {
        padded(padding, places[place]);
        wrong += !isRight();
        await new Promise(setImmediate);
        wrong += !isRight();
      }
    });
    features.switchOff?.();
    return { wrong, errors: [...new Set(outcomes)], outside: storage.getStore() };
  }

  for (const place of ['run', 'hook', 'subscriber', 'boundStore']) {
    for (const withEverything of [false, true]) {
      it(`in a ${place} leaves the context right${withEverything ? ', with everything on' : ''}`, async () => {
        const result = await runProgram(overflow, { args: [place, withEverything] });
        assert.deepStrictEqual(result, { wrong: 0, errors: ['RangeError'], outside: undefined });
      });
    }
  }
});
