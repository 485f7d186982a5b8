'use strict';
// A storage or a value that nothing can read any more is collected.

const assert = require('node:assert');
const { inOneProcess } = require('../support/parity');

/** How many of a long-lived loop's 50 storages, one a job, outlive their jobs. */
async function storagesLeftByJobs({ AsyncLocalStorage }, disables) {
  const refs = [];
  const job = (id) => {
    const storage = new AsyncLocalStorage();
    refs.push(new WeakRef(storage));
    return storage.run(id, async () => {
      await 0;
      assert.strictEqual(storage.getStore(), id);
      if (disables) storage.disable();
    });
  };
  for (let id = 0; id < 50; id++) await job(id);
  // The last may still be in one of this function's registers.
  return (await require('../fixtures/probes').survivors(refs.slice(0, -1))).length;
}

/** Runs each of a fixture's situations with a value of its own, and names those that pin it. */
async function pinnedIn(api, group) {
  const { nextTurn, survivors } = require('../fixtures/probes');
  const situations = require('../fixtures/retention')(api);
  const refs = {};
  for (const [name, situation] of Object.entries(situations[group])) {
    setImmediate(() => {
      const value = {};
      refs[name] = new WeakRef(value);
      situation(value);
    });
  }
  await nextTurn();
  await new Promise((resolve) => setTimeout(resolve, 2));
  const pinned = await survivors(refs);
  situations.release();
  return pinned;
}

describe('collection', () => {
  inOneProcess((parity) => {
    parity('disabled storages are collected', storagesLeftByJobs, 0, { args: [true] });
    parity('storages that were never disabled are collected', storagesLeftByJobs, 0, {
      args: [false],
    });

    const pins = (title, group, expected = []) =>
      parity(title, pinnedIn, expected, { args: [group] });
    pins('pending work keeps the value that it can read', 'readable', [
      'timer',
      'promise',
      'bound',
    ]);
    pins('a finished request releases its value', 'finished');
    pins('pending work releases a value that is hidden from it', 'shadowed');
    pins("pending work releases a disabled storage's value", 'disabled');
    pins("pending work releases a collected storage's value", 'orphaned');
    pins('a timer that is over releases its value', 'spentTimers');
    pins('a settled promise releases its value', 'settledPromises');
  });
});
