'use strict';

const assert = require('node:assert');
const fc = require('fast-check');
const { Key, find, withEntry, withEntryFrom } = require('../../lib/store/frame');
const { runProgram } = require('../support/program');

const sizeOf = (node) => (node === undefined ? 0 : 1 + sizeOf(node.left) + sizeOf(node.right));

describe('frames', () => {
  it('agree with a Map, hold nothing more, and leave earlier frames as they were', () => {
    const keys = Array.from({ length: 40 }, (_, i) =>
      Object.assign(new Key(i), { watched: false }),
    );
    const change = fc.tuple(fc.constantFrom(...keys), fc.option(fc.nat()));
    const holds = (changes) => {
      const history = [{ frame: undefined, model: new Map() }];
      for (const [key, value] of changes) {
        const { frame, model } = history.at(-1);
        const next = new Map(model).set(key, value);
        if (value === null) next.delete(key);
        history.push({
          frame:
            value === null ? withEntryFrom(frame, key, undefined) : withEntry(frame, key, value),
          model: next,
        });
      }
      for (const { frame, model } of history) {
        assert.strictEqual(sizeOf(frame), model.size);
        for (const key of keys) assert.strictEqual(find(frame, key)?.value, model.get(key));
      }
    };
    fc.assert(fc.property(fc.array(change, { maxLength: 150, size: 'max' }), holds), { seed: 1 });
  });
});

describe('storage keys', () => {
  it('are reused once their storage is collected, without its values', async () => {
    const { size, strays } = await runProgram(async ({ AsyncLocalStorage }) => {
      const sizeOf = (node) => (node ? 1 + sizeOf(node.left) + sizeOf(node.right) : 0);
      let strays = 0;
      for (let round = 0; round < 20; round++) {
        for (let i = 0; i < 50; i++) {
          const storage = new AsyncLocalStorage();
          storage.run('taking a key', () => {});
          if (storage.getStore() !== undefined) strays++;
          storage.enterWith(i);
        }
        await new Promise((resolve) => setImmediate(() => resolve(globalThis.gc())));
      }
      return { size: sizeOf(require('../../lib/store/slot').getSlot()), strays };
    });
    assert.strictEqual(strays, 0);
    assert(size >= 50 && size <= 150, `The frame has ${size} entries after 1,000 storages`);
  });

  for (const ending of ['disabled', 'dropped']) {
    it(`take the values of a ${ending} storage from work that is still pending`, async () => {
      const alive = await runProgram(
        async ({ AsyncLocalStorage }, ending) => {
          const other = new AsyncLocalStorage();
          const holder = { storage: new AsyncLocalStorage() };
          const value = new WeakRef({});
          const timer = holder.storage.run(value.deref(), () =>
            other.run('copies the entry', setTimeout, () => {}, 60_000),
          );
          const isAlive = async () => {
            for (let i = 0; i < 3; i++) {
              await new Promise((resolve) => setImmediate(() => resolve(globalThis.gc())));
            }
            return value.deref() !== undefined;
          };
          const before = await isAlive();
          if (ending === 'disabled') holder.storage.disable();
          else delete holder.storage;
          const after = await isAlive();
          clearTimeout(timer);
          return { before, after };
        },
        { args: [ending] },
      );
      assert.deepStrictEqual(alive, { before: true, after: false });
    });
  }
});
