'use strict';
// Runs one test against actx and against Node's built-in modules.

const assert = require('node:assert');
const { runProgram } = require('./program');

const major = parseInt(process.versions.node);
const hasFlag = (flag) => process.execArgv.includes(flag);

/** Whether Node's own storage keeps its stores in V8's slot, rather than on each resource. */
const builtinUsesFrames =
  major >= 24
    ? !hasFlag('--no-async-context-frame')
    : hasFlag('--experimental-async-context-frame');

/**
 * Declares two tests. `body(api)` runs in a fresh process, so that neither side's hooks can help or
 * hinder the other, and must not use variables from around it; `require` and `assert` are there.
 * `api` has the exports of both modules. What `body` returns or resolves to must deep-equal
 * `expected`, or for the built-in, what ../parity/differences.js lists under this title.
 *
 * @param {{ flags?: string[], args?: unknown[] }} [options] Node options, and more for `body`
 */
function parity(title, body, expected, options = {}) {
  const difference = require('../parity/differences').find(
    (entry) => entry.tests.includes(title) && entry.applies({ major, builtinUsesFrames }),
  );
  it(`${title} [actx]`, async () => {
    assert.deepStrictEqual(await runProgram(body, { ...options, subject: 'actx' }), expected);
  });
  it(`${title} [built-in${difference ? ', which differs' : ''}]`, async () => {
    const outcome = await runProgram(body, { ...options, subject: 'builtin' }).catch((error) => {
      if (difference === undefined) throw error;
      return { threw: error.message };
    });
    if (difference === undefined) assert.deepStrictEqual(outcome, expected);
    else assert.notDeepStrictEqual(outcome, expected);
  });
}

module.exports = { parity, major, builtinUsesFrames };
