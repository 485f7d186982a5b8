'use strict';
// What the package exports, to CommonJS, to ES modules and inside workers.

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { inOneProcess, parityOf } = require('../support/parity');
const { runNode, runProgram } = require('../support/program');

const ordinaryProgram = fs.readFileSync(
  path.join(__dirname, '..', 'fixtures', 'ordinary-program.mjs'),
  'utf8',
);

describe('the exports', () => {
  const drops = { builtin: 'node:$1', actx: 'actx/$1' };
  const runWith = async (specifier) => {
    const source = ordinaryProgram.replace(/node:(async_hooks|diagnostics_channel)/g, specifier);
    const { stdout, stderr } = await runNode(['--input-type=module', '--eval', source]);
    return stderr || JSON.parse(stdout);
  };
  const printed = ['request: imported', 'Job', 'job: true', 'module: true'];

  parityOf(
    'an ordinary ES module runs with only the specifiers changed',
    (subject) => runWith(drops[subject]),
    printed,
  );

  it('serve that module from "actx" alone', async () => {
    assert.deepStrictEqual(await runWith('actx'), printed);
  });

  it("have all of Node's names, as one instance however they are imported", async () => {
    const faults = await runProgram(async (api) => {
      const faults = [];
      for (const name of ['async_hooks', 'diagnostics_channel']) {
        const builtin = require(`node:${name}`);
        for (const key of Object.keys(builtin)) {
          if (typeof require(`actx/${name}`)[key] !== typeof builtin[key]) faults.push(`no ${key}`);
        }
      }
      for (const specifier of ['actx', 'actx/async_hooks', 'actx/diagnostics_channel']) {
        const [required, imported] = [require(specifier), await import(specifier)];
        if (imported.default !== required) faults.push(`${specifier}: default`);
        for (const [key, value] of Object.entries(required)) {
          if (imported[key] !== value || api[key] !== value) faults.push(`${specifier}: ${key}`);
        }
      }
      return faults;
    });
    assert.deepStrictEqual(faults, []);
  });
});

/** Asks two workers, which each serve requests under a storage and a hook of their own. */
async function askWorkers(api) {
  const { Worker } = require('node:worker_threads');
  const { once } = require('node:events');
  const isBuiltin = api.createHook === require('node:async_hooks').createHook;
  const workerData = isBuiltin ? 'node:async_hooks' : require.resolve('actx');
  const storage = new api.AsyncLocalStorage();
  const ask = async () => {
    const worker = new Worker(require.resolve('../fixtures/store-worker'), { workerData });
    const [[answer]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    return { ...answer, inParent: storage.getStore() };
  };
  return Promise.all([storage.run('first', ask), storage.run('second', ask)]);
}

describe('workers', () => {
  const answer = {
    atStart: undefined,
    reads: ['aaaa', 'bbbb'],
    rejection: 'rejected',
    hook: 'Immediate',
  };
  inOneProcess((parity) => {
    parity('have stores and hooks of their own', askWorkers, [
      { ...answer, inParent: 'first' },
      { ...answer, inParent: 'second' },
    ]);
  });
});
