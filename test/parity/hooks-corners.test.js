'use strict';
// Programs that must give the very same sequence of events under actx and the built-in.

const assert = require('node:assert');
const corners = require('../fixtures/hook-corners');
const { builtinUsesFrames } = require('../support/parity');
const { runProgram } = require('../support/program');

/** Runs each corner until the loop is empty, then disables its hooks and starts the next. */
function logsOf(api, names, company) {
  const corners = require('../fixtures/hook-corners');
  const logs = {};
  const hooks = [];
  const held = [];
  const createHook = (options) => hooks[hooks.push(api.createHook(options)) - 1];
  const watched = { ...api, createHook };
  function start([name, ...rest]) {
    const log = require('../fixtures/event-log')(watched);
    // What a log holds must not be collected during a later one.
    held.push(log);
    storage?.enterWith(name);
    corners[name](watched, log);
    process.once('beforeExit', () => {
      logs[name] = [...log.lines];
      hooks.splice(0).forEach((hook) => hook.disable());
      globalThis.gc();
      if (rest.length > 0) setImmediate(() => setImmediate(start, rest));
    });
  }
  const storage = company === 'a storage' ? new api.AsyncLocalStorage() : undefined;
  storage?.enterWith('store');
  if (company === 'a built-in hook')
    require('node:async_hooks')
      .createHook({ init() {} })
      .enable();
  setImmediate(start, names);
  return logs;
}

/** These depend on whether any hook was ever enabled, so each needs a process of its own. */
const NEEDS_FIRST_HOOK = /without a hook|before the hook|^a hook enabled in/;

/** Without frames Node's storage is itself an `init` hook, and gives these more trigger ids. */
const HAS_NO_INIT = /without callbacks|with only (before|after|promiseResolve)/;

function logsOfBoth(names, company) {
  const run = (subject) => runProgram(logsOf, { subject, args: [names, company] });
  return Promise.all([run('actx'), run('builtin')]);
}

function assertSameLog(name, [ours, theirs]) {
  assert.notStrictEqual(theirs[name].length, 0);
  assert.deepStrictEqual(ours[name], theirs[name]);
}

describe('the first hook', () => {
  for (const name of Object.keys(corners).filter((name) => NEEDS_FIRST_HOOK.test(name))) {
    it(name, async () => assertSameLog(name, await logsOfBoth([name])));
  }
});

for (const company of ['nothing', 'a storage', 'a built-in hook']) {
  describe(`hooks beside ${company}`, () => {
    const names = Object.keys(corners)
      .filter((name) => !NEEDS_FIRST_HOOK.test(name))
      .filter((name) => company !== 'a storage' || builtinUsesFrames || !HAS_NO_INIT.test(name));
    let logs;
    before(async () => (logs = await logsOfBoth(names, company)));
    for (const name of names) it(name, () => assertSameLog(name, logs));
  });
}
