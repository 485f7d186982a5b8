'use strict';

const assert = require('node:assert');
const { createHook } = require('actx');
const { runProgram, runToExit } = require('../support/program');

const EVENTS = ['init', 'before', 'after', 'destroy', 'promiseResolve'];

/** Logs a small program from two hooks, one of which starts `ownWork` at each of its events. */
function logsWith(api, ownWork) {
  const start = {
    nothing() {},
    tick: () => process.nextTick(() => {}),
    chain: async () => {
      await new Promise(process.nextTick);
      await require('node:fs/promises').stat('.');
      setImmediate(() => Promise.resolve().then());
    },
    resource: () => new api.AsyncResource('Own').runInAsyncScope(() => Promise.resolve()),
  }[ownWork];
  const [ignoring, plain] = [0, 1].map(() => require('../fixtures/event-log')(api));
  const then = { init: start, before: start, after: start, destroy: start, promiseResolve: start };
  ignoring.hook({ ignoreOwn: true, then }).enable();
  plain.hook().enable();
  Promise.resolve().then(() => setImmediate(() => process.nextTick(() => {})));
  return { ignoring: ignoring.lines, plain: plain.lines };
}

describe('ignoreOwn', () => {
  let baseline;
  before(async () => (baseline = await runProgram(logsWith, { args: ['nothing'] })));

  it('changes nothing for a hook that starts no work', () => {
    assert(baseline.plain.length > 10);
    assert.deepStrictEqual(baseline.ignoring, baseline.plain);
  });

  for (const ownWork of ['tick', 'chain', 'resource']) {
    it(`hides a callback's own ${ownWork} from that hook alone`, async () => {
      const { ignoring, plain } = await runProgram(logsWith, { args: [ownWork] });
      assert.deepStrictEqual(ignoring, baseline.ignoring);
      assert(plain.length > 2 * ignoring.length);
    });
  }

  for (const [hooks, width] of [
    [1, 1],
    [2, 1],
    [1, 300_000],
  ]) {
    it(`lets ${hooks} hooks log lines of ${width} characters into a pipe`, async () => {
      const body = ({ createHook }, events, hooks, width) => {
        for (let i = 0; i < hooks; i++) {
          const log = (event) => [event, (_, type) => console.log((type ?? event).padEnd(width))];
          createHook({ ...Object.fromEntries(events.map(log)), ignoreOwn: true }).enable();
        }
        globalThis.kept = Promise.resolve();
        setImmediate(() => {});
      };
      const { code, lines } = await runToExit(body, { args: [EVENTS, hooks, width] });
      const once = ['PROMISE', 'promiseResolve', 'Immediate', 'before', 'after', 'destroy'];
      assert.deepStrictEqual(
        { code, heard: lines.map((line) => line.trim()) },
        { code: 0, heard: once.flatMap((line) => Array(hooks).fill(line)) },
      );
    });
  }

  it("still reports the program's own writes to a stream that a callback opened", async () => {
    const body = ({ createHook }) => {
      const types = [];
      const init = (_id, type) => console.log(types.push(type));
      createHook({ init, ignoreOwn: true }).enable();
      setImmediate(() => process.stdout.write('text\n', () => setTimeout(() => {})));
      return types;
    };
    assert.deepStrictEqual(await runProgram(body), ['Immediate', 'TickObject', 'Timeout']);
  });

  it('hides own work from a hook that has no init', async () => {
    const body = ({ createHook }) => {
      const counts = { before: 0 };
      createHook({
        before: () => counts.before++ < 50 && process.nextTick(() => {}),
        ignoreOwn: true,
      }).enable();
      setImmediate(() => {});
      return counts;
    };
    assert.deepStrictEqual(await runProgram(body), { before: 1 });
  });

  it('must be a boolean', () => {
    assert.throws(() => createHook({ ignoreOwn: 'yes' }), { code: 'ERR_INVALID_ARG_TYPE' });
  });
});
