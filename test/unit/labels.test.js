'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe('labelRequests()', () => {
  it('calls its function only while something watches', async () => {
    const labelled = await runProgram(({ AsyncLocalStorage, labelRequests }) => {
      const storage = new AsyncLocalStorage();
      const labelled = [];
      labelRequests(storage, (store) => labelled.push(store));
      storage.run('before', () => {});
      const stop = require('../../lib/store/records').watchRecords();
      storage.run('during', () => {});
      stop();
      storage.run('after', () => {});
      return labelled;
    });
    assert.deepStrictEqual(labelled, ['during']);
  });

  it('makes one request of nested stores with one label, and ends it with its scope', async () => {
    const seen = await runProgram(async ({ AsyncLocalStorage, labelRequests }) => {
      const { watchRecords, currentRecord } = require('../../lib/store/records');
      const [storage, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
      labelRequests(storage, (store) => store.id);
      watchRecords();
      const label = () => currentRecord()?.label;
      const seen = {};
      await storage.run({ id: 7 }, async () => {
        await 0;
        seen.awaited = label();
        seen.sameInSpan = storage.run({ id: 7 }, currentRecord) === currentRecord();
        seen.inOther = other.run(1, label);
        seen.exited = storage.exit(label);
        storage.run({ id: 'nested' }, () => other.enterWith(2));
        seen.afterNested = label();
      });
      return { ...seen, outside: label() };
    });
    assert.deepStrictEqual(seen, {
      awaited: '7',
      sameInSpan: true,
      inOther: '7',
      exited: undefined,
      afterNested: '7',
      outside: undefined,
    });
  });

  it('gives requests of one label one record, unless a tracker has to tell them apart', async () => {
    const isShared = await runProgram((api) => {
      const { currentRecord } = require('../../lib/store/records');
      const storage = new api.AsyncLocalStorage();
      api.labelRequests(storage, String);
      const isShared = () => storage.run('a', currentRecord) === storage.run('a', currentRecord);
      api.watchLoop();
      const alone = isShared();
      const tracker = api.createTracker().start();
      const beside = isShared();
      tracker.stop();
      return [alone, beside, isShared()];
    });
    assert.deepStrictEqual(isShared, [true, false, true]);
  });

  it('warns once of a function that throws, and lets the program go on', async () => {
    const seen = await runProgram(({ AsyncLocalStorage, labelRequests }) => {
      const storage = new AsyncLocalStorage();
      const seen = [];
      process.on('warning', ({ code }) => seen.push(code));
      labelRequests(storage, (store) => store.missing.id);
      require('../../lib/store/records').watchRecords();
      for (const id of [1, 2]) seen.push(storage.run(id, () => storage.getStore()));
      return seen;
    });
    assert.deepStrictEqual(seen, [1, 2, 'ACTX_LABEL']);
  });

  it("refuses Node's storages, and what is not a function", () => {
    const { AsyncLocalStorage, labelRequests } = require('actx');
    const code = 'ERR_INVALID_ARG_TYPE';
    const nodes = Object.create(require('node:async_hooks').AsyncLocalStorage.prototype);
    assert.throws(() => labelRequests(nodes, String), { code });
    assert.throws(() => labelRequests(undefined, String), { code });
    assert.throws(() => labelRequests(new AsyncLocalStorage(), 'id'), { code });
  });
});
