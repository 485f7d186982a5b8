'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { runNode, runToExit } = require('../support/program');

describe('teardown, with every feature busy', () => {
  let folder;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-exit-'))));
  after(() => fs.rmSync(folder, { recursive: true }));

  for (const [title, args] of [
    ['survives workers that end at random moments', ['24']],
    ['does so when only the workers load actx', ['12', 'alone']],
  ]) {
    it(title, async () => {
      const { code, stdout, stderr } = await runNode([
        '--expose-gc',
        'test/soak/teardown.js',
        ...args,
      ]);
      assert.deepStrictEqual({ code, stderr }, { code: 0, stderr: '' });
      assert.match(stdout, new RegExp(`^${args[0]} workers ended`));
    });
  }

  const CODES = {
    exit: 7,
    exitInBlockCallback: 7,
    exitInObserver: 7,
    throw: 1,
    reject: 1,
    finish: 0,
  };
  for (const [ending, expected] of Object.entries(CODES)) {
    it(`ends the process by ${ending}, beside a busy worker, with its files whole`, async () => {
      const files = {
        trace: path.join(folder, `${ending}.json`),
        output: path.join(folder, ending),
      };
      const { code, signal, stderr } = await runToExit(
        async (api, name, options) => {
          const { Worker } = require('node:worker_threads');
          const { switchOn, serve, keepBusy } = require('../fixtures/everything');
          const features = switchOn(options);
          const workerData = { stem: `${options.output}-worker`, ending: 'terminate', delay: 0 };
          const worker = new Worker(require.resolve('../soak/teardown'), { workerData });
          await Promise.all([require('node:events').once(worker, 'message'), serve(features, 0)]);
          worker.unref();
          let isDone = false;
          const endings = {
            exit: () => process.exit(7),
            exitInBlockCallback: () => api.subscribe('actx.block', endings.exit),
            exitInObserver: () =>
              api.observe('work.*', (_message, _name, thread) => thread && endings.exit(), {
                threads: true,
              }),
            throw: () => assert.fail('planned'),
            reject: async () => assert.fail('planned'),
            finish: () => (isDone = true),
          };
          setTimeout(endings[name], Math.random() * 50);
          await keepBusy(features, () => isDone);
        },
        { args: [ending, files] },
      );
      assert.deepStrictEqual({ code, signal }, { code: expected, signal: null }, stderr);
      assert.match(stderr, expected === 1 ? /planned/ : /^$/);
      assert.ok(JSON.parse(fs.readFileSync(files.trace, 'utf8')).traceEvents.length > 10);
      const lines = fs.readFileSync(files.output, 'utf8').trimEnd().split('\n');
      assert.ok(lines.map(JSON.parse).some((line) => line.event === 'unblocked'));
    });
  }
});
