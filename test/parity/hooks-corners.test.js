'use strict';
// Programs that must give the very same sequence of events under actx and the built-in.

const assert = require('node:assert');
const corners = require('../fixtures/hook-corners');
const { runProgram } = require('../support/program');

/** Runs each corner until the loop is empty, then disables its hooks and starts the next. */
function logsOf(api, names) {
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
    corners[name](watched, log);
    process.once('beforeExit', () => {
      logs[name] = [...log.lines];
      hooks.splice(0).forEach((hook) => hook.disable());
      globalThis.gc();
      if (rest.length > 0) setImmediate(() => setImmediate(start, rest));
    });
  }
  setImmediate(start, names);
  return logs;
}

/** These depend on whether any hook was ever enabled, so each needs a process of its own. */
const NEEDS_FIRST_HOOK = /without a hook|before the hook|^a hook enabled in|^a hook with only init/;

function logsOfBoth(names) {
  return Promise.all(
    ['actx', 'builtin'].map((subject) => runProgram(logsOf, { subject, args: [names] })),
  );
}

describe('hooks', () => {
  const names = Object.keys(corners);
  let shared;

  for (const name of names) {
    it(name, async () => {
      const [ours, theirs] = await (NEEDS_FIRST_HOOK.test(name)
        ? logsOfBoth([name])
        : (shared ??= logsOfBoth(names.filter((other) => !NEEDS_FIRST_HOOK.test(other)))));
      assert.notStrictEqual(theirs[name].length, 0);
      assert.deepStrictEqual(ours[name], theirs[name]);
    });
  }
});
