'use strict';
// On Node 20, the first time that a resource is entered from inside itself changes how the process
// carries contexts. So each way to do that has a process of its own.

const assert = require('node:assert');
const { runProgram } = require('../support/program');

/**
 * Runs in the child. Nests the steps, and returns the reads that differ from what their scope says.
 * `a` and `b` enter a resource; `visit` enters `b`, reads there, and leaves before the next step.
 */
function wrongReads({ AsyncLocalStorage, AsyncResource }, steps) {
  const storage = new AsyncLocalStorage();
  const [a, b] = ['a', 'b'].map((store) => storage.run(store, () => new AsyncResource('Query')));
  const wrong = [];
  const read = (expected) => {
    if (storage.getStore() !== expected) wrong.push(`${storage.getStore()}, not ${expected}`);
  };
  function take(index, store) {
    const next = (inner) => take(index + 1, inner);
    const actions = {
      a: () => a.runInAsyncScope(next, null, 'a'),
      b: () => b.runInAsyncScope(next, null, 'b'),
      run: () => storage.run(index, next, index),
      read: () => (read(store), next(store)),
      visit: () => (b.runInAsyncScope(read, null, 'b'), next(store)),
    };
    if (index < steps.length) actions[steps[index]]();
    read(store);
  }
  take(0, undefined);
  return wrong;
}

describe('a resource entered from inside itself', () => {
  for (const steps of [
    'a run a',
    'a run b a',
    'a run b read a',
    'a run visit a',
    'run a run a run a',
    'a read b run a run b',
    'a read a run a',
  ]) {
    it(`gives the store of its creation: ${steps}`, async () => {
      assert.deepStrictEqual(await runProgram(wrongReads, { args: [steps.split(' ')] }), []);
    });
  }
});
