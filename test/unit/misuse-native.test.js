'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

/** In a worker, so that whatever state the misuse leaves is then torn down. */
const misuse = (...phases) =>
  runProgram(
    async (_api, argv) => {
      const { Worker } = require('node:worker_threads');
      require('../fixtures/hostile').enterScratchFolder();
      const worker = new Worker(require.resolve('../fixtures/misuse-native'), { argv });
      const [report] = await require('node:events').once(worker, 'message');
      await worker.terminate();
      return report;
    },
    { args: [phases] },
  );

describe('every native method', () => {
  it('answers wrong types, huge sizes and detached buffers with a clear error', async () => {
    const { names, unclear, accepted } = await misuse('arguments');
    for (const [area, methods] of Object.entries(require('../../lib/native'))) {
      for (const method of Object.keys(methods)) assert.ok(names.includes(`${area}.${method}`));
    }
    assert.ok(names.includes('channel.openPort().observers.forward'));
    assert.deepStrictEqual(unclear, []);
    assert.deepStrictEqual(accepted, []);
  });

  it('survives calls from inside its own callbacks', async () => {
    assert.deepStrictEqual((await misuse('reentry')).unclear, []);
  });

  it('survives calls on objects that have stopped', async () => {
    assert.deepStrictEqual((await misuse('stopped', 'stopped', 'arguments')).unclear, []);
  });
});
