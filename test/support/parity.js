'use strict';
// Runs one test against actx and against Node's built-in modules.

const assert = require('node:assert');
const differences = require('../parity/differences');
const { runProgram } = require('./program');

const major = parseInt(process.versions.node);
const hasFlag = (flag) => process.execArgv.includes(flag);

/** Whether Node's own storage keeps its stores in V8's slot, rather than on each resource. */
const builtinUsesFrames =
  major >= 24
    ? !hasFlag('--no-async-context-frame')
    : hasFlag('--experimental-async-context-frame');

const mode = { major, builtinUsesFrames };

/** Every title declared so far, so that the table can be checked for entries that show nothing. */
const titles = new Set();

/** Declares the pair of tests for one title. `outcomeOf(subject)` returns a promise. */
function declare(title, expected, outcomeOf) {
  assert(!titles.has(title), `Two parity tests are called "${title}"`);
  titles.add(title);
  const listed = differences
    .filter((entry) => Object.hasOwn(entry.tests, title) && entry.applies(mode))
    .map((entry) => entry.tests[title]);

  it(`${title} [actx]`, async () => {
    assert.deepStrictEqual(await outcomeOf('actx'), expected);
  });
  it(`${title} [built-in${listed.length > 0 ? ', which differs' : ''}]`, async () => {
    let gives = expected;
    for (const next of listed) {
      if (!(gives instanceof RegExp)) gives = typeof next === 'function' ? next(gives, mode) : next;
    }
    if (gives instanceof RegExp) return assert.rejects(outcomeOf('builtin'), gives);
    if (listed.length > 0) assert.notDeepStrictEqual(gives, expected, 'That is no difference');
    assert.deepStrictEqual(await outcomeOf('builtin'), gives);
  });
}

/** Starts `run(subject)` for both subjects at once, when either's outcome is first asked for. */
function inParallel(run) {
  let runs;
  return async (subject) => {
    runs ??= { actx: run('actx'), builtin: run('builtin') };
    await Promise.allSettled(Object.values(runs));
    return runs[subject];
  };
}

/**
 * Declares two tests. `body(api)` runs in a fresh process, so that neither side's hooks can help or
 * hinder the other, and must not use variables from around it; `require` and `assert` are there.
 * `api` has the exports of both modules. What `body` returns or resolves to must deep-equal
 * `expected`, or for the built-in, what ../parity/differences/ lists under this title.
 *
 * @param {{ flags?: string[], args?: unknown[] }} [options] Node options, and more for `body`
 */
function parity(title, body, expected, options = {}) {
  parityOf(title, (subject) => runProgram(body, { ...options, subject }), expected);
}

/** Like parity(), for an outcome that the test obtains itself with `run('actx' | 'builtin')`. */
function parityOf(title, run, expected) {
  declare(title, expected, inParallel(run));
}

/** Runs in the child. */
async function runInTurn(api, sources) {
  const outcomes = [];
  for (const source of sources) {
    const body = new Function('require', 'assert', `'use strict'; return ${source}`)(
      require,
      assert,
    );
    // Each starts in a callback of its own, made where no body can have entered anything.
    const start = new Promise((resolve) => setImmediate(() => resolve((async () => body(api))())));
    outcomes.push(
      await start.then(
        (value) => ({ value }),
        (error) => ({ error: String(error?.stack ?? error) }),
      ),
    );
  }
  return outcomes;
}

/**
 * Saves processes. `define` gets a function like parity() without options, whose bodies run one
 * after another in one process per subject. They must leave nothing behind that affects the next.
 * @param {(parity: (title: string, body: Function, expected: unknown) => void) => void} define
 */
function inOneProcess(define, options = {}) {
  const sources = [];
  const outcomesOf = inParallel((subject) =>
    runProgram(runInTurn, { ...options, subject, args: [sources] }),
  );
  define((title, body, expected) => {
    const index = sources.push(body.toString()) - 1;
    declare(title, expected, async (subject) => {
      const { value, error } = (await outcomesOf(subject))[index];
      if (error !== undefined) throw new Error(error);
      return value;
    });
  });
}

module.exports = { parity, parityOf, inOneProcess, titles, major, builtinUsesFrames };
