'use strict';
// Random programs must give a hook the same events under actx as under the built-in.

const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { runProgram } = require('../support/program');
const { programs } = require('./programs');

/** No errors: after an uncaught one, the waiting jobs run after whichever callback comes next. */
const FEATURES = ['resources', 'hooks'];
const COUNT = 300;

/** Callbacks whose order is the system's to choose become immediates. */
const inFixedOrder = (key, value) =>
  key === 'via' && ['fs', 'timeout', 'interval', 'port'].includes(value) ? 'immediate' : value;

async function logsOf(api, features, file) {
  const { execute } = require('../generated/execution');
  const logs = [];
  for (const program of require(file)) {
    const log = require('../fixtures/event-log')(api);
    const mark = () => log.mark('now');
    const events = ['init', 'before', 'after', 'promiseResolve'];
    const hook = log.hook({ events, then: { init: mark, before: mark } });
    await new Promise((resolve) =>
      setImmediate(() => {
        hook.enable();
        execute(api, features, program).then(() => setImmediate(() => resolve(hook.disable())));
      }),
    );
    logs.push(log.lines);
  }
  return logs;
}

describe('generated programs', () => {
  let folder;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-'))));
  after(() => fs.rmSync(folder, { recursive: true }));

  it("give a hook the built-in's events", async () => {
    const samples = fc.sample(programs(FEATURES), { numRuns: COUNT, seed: 5, unbiased: true });
    const file = path.join(folder, 'programs.json');
    fs.writeFileSync(file, JSON.stringify(samples, inFixedOrder));
    const run = (subject) => runProgram(logsOf, { subject, args: [FEATURES, file] });
    const [ours, theirs] = await Promise.all([run('actx'), run('builtin')]);
    assert(theirs.flat().length > 20 * COUNT);
    samples.forEach((_, i) => assert.deepStrictEqual(ours[i], theirs[i]));
  });
});
