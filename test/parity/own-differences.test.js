'use strict';
// What docs/migrating.md says under "Where actx differs", on both sides.

const assert = require('node:assert');
const { builtinUsesFrames, major } = require('../support/parity');
const { runProgram } = require('../support/program');

async function observe(api) {
  const { errorOf, nextTurn } = require('../fixtures/probes');
  const builtin = require('node:async_hooks');
  const calls = new Set();
  class Watched extends api.AsyncLocalStorage {
    enterWith(store) {
      calls.add('enterWith');
      return super.enterWith(store);
    }
  }
  const storage = new Watched();
  storage.run('store', () => {});
  const inJob = (read) => Promise.resolve().then(read);
  const seen = {
    badCallback: errorOf(() => storage.run('store', 1)),
    runCallsEnterWith: calls.has('enterWith'),
    ownProperties: Object.keys(storage).sort(),
    isBuiltinStorage: storage instanceof builtin.AsyncLocalStorage,
    boundHasResource: 'asyncResource' in api.AsyncResource.bind(() => {}),
    storageGivesIds: (await inJob(api.executionAsyncId)) !== 0,
  };
  storage.disable();
  const hook = api.createHook({ init() {} }).enable();
  seen.idsAreHigh = (await inJob(api.executionAsyncId)) >= 2 ** 48;
  seen.builtinKnowsJobs = (await inJob(builtin.executionAsyncId)) !== 0;
  hook.disable();
  const brief = api.createHook({ init: () => brief.disable() }).enable();
  await nextTurn();
  seen.idsOutlastHooks = (await inJob(api.executionAsyncId)) !== 0;
  return seen;
}

describe('the ways in which actx differs', () => {
  it('are as documented for actx', async () => {
    assert.deepStrictEqual(await runProgram(observe), {
      badCallback: 'TypeError ERR_INVALID_ARG_TYPE',
      runCallsEnterWith: false,
      ownProperties: [],
      isBuiltinStorage: false,
      boundHasResource: false,
      storageGivesIds: false,
      idsAreHigh: true,
      builtinKnowsJobs: false,
      idsOutlastHooks: false,
    });
  });

  it('are as documented for the built-in', async () => {
    assert.deepStrictEqual(await runProgram(observe, { subject: 'builtin' }), {
      badCallback: 'TypeError undefined',
      runCallsEnterWith: builtinUsesFrames,
      ownProperties: builtinUsesFrames ? [] : ['enabled', 'kResourceStore'],
      isBuiltinStorage: true,
      boundHasResource: major < 26,
      storageGivesIds: !builtinUsesFrames,
      idsAreHigh: false,
      builtinKnowsJobs: true,
      idsOutlastHooks: true,
    });
  });
});
