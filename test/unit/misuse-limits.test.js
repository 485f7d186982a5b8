'use strict';
// The limits in docs/reliability.md that no feature's own tests reach.

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe('limits', () => {
  it('counts nested scopes past 65,536 as dropped, and goes on counting', async () => {
    const { dropped, callbacks } = await runProgram(() => {
      const native = require('../../lib/native').tracker;
      const serial = native.start(globalThis, 4096, () => {});
      for (const name of ['(untracked)', 'PROMISE']) native.define(serial, name, false, false);
      const BEFORE = 1;
      const events = new Float64Array(4 * 65_540).fill(BEFORE);
      native.drain(serial, events, events.length, []);
      const result = { dropped: native.usage(serial).droppedEvents };
      return { ...result, callbacks: native.types(serial)[0].callbacks };
    });
    assert.deepStrictEqual({ dropped, callbacks }, { dropped: 4, callbacks: 65_536 });
  });

  it("keeps the innermost 64 frames of a block's stack, and cuts a long name", async () => {
    const stack = await runProgram(async ({ watchLoop }) => {
      const name = 'é'.repeat(1000);
      const spin = {
        [name]() {
          for (const end = Date.now() + 60; Date.now() < end;);
        },
      }[name];
      const descend = (depth) => (depth === 0 ? spin() : descend(depth - 1) + 1);
      let found;
      const onBlock = (block) => block.stack[0]?.function.startsWith('é') && (found = block.stack);
      watchLoop({ threshold: 20, onBlock });
      while (found === undefined) await require('node:timers/promises').setTimeout(1, descend(500));
      return found;
    });
    assert.strictEqual(stack.length, 64);
    assert.strictEqual(stack[0].function, 'é'.repeat(63));
  });

  it('has none on storages, or on the length of a channel name', async () => {
    const result = await runProgram(async (api) => {
      const storages = Array.from({ length: 10_000 }, () => new api.AsyncLocalStorage());
      storages.forEach((storage, index) => storage.enterWith(index));
      await new Promise(setImmediate);
      const name = `${'a'.repeat(1_000_000)}b`;
      let heard;
      api.observe('a*a*a*b', (_message, from) => (heard = from));
      api.channel(name).publish();
      const wrong = storages.filter((storage, index) => storage.getStore() !== index).length;
      return { wrong, heard: heard === name };
    });
    assert.deepStrictEqual(result, { wrong: 0, heard: true });
  });
});
