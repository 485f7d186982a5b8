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
  const listed = differences.filter(
    (entry) => Object.hasOwn(entry.tests, title) && entry.applies(mode),
  );
  const check = async (subject, entries) => {
    let gives = expected;
    for (const { tests } of entries) {
      if (gives instanceof RegExp) break;
      gives = typeof tests[title] === 'function' ? tests[title](gives, mode) : tests[title];
    }
    if (gives instanceof RegExp) return assert.rejects(outcomeOf(subject), gives);
    if (entries.length > 0) assert.notDeepStrictEqual(gives, expected, 'That is no difference');
    assert.deepStrictEqual(await outcomeOf(subject), gives);
  };
  const shared = listed.filter((entry) => entry.actxToo?.applies(mode));
  const note = (entries) => (entries.length > 0 ? ', which differs' : '');

  it(`${title} [actx${note(shared)}]`, () => check('actx', shared));
  it(`${title} [built-in${note(listed)}]`, () => check('builtin', listed));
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
async function runInTurn(api, sources, jobs) {
  const compile = (source) => new Function('require', 'assert', `'use strict'; return ${source}`);
  const bodies = sources.map((source) => compile(source)(require, assert));
  const outcomes = [];
  let giveUp;
  process.on('beforeExit', () => giveUp(new Error('The test never finished')));
  for (const [body, args] of jobs) {
    const outcome = new Promise((resolve, reject) => {
      giveUp = reject;
      // A callback of its own, made where no body can have entered anything.
      setImmediate(() => (async () => bodies[body](api, ...args))().then(resolve, reject));
    });
    outcomes.push(
      await outcome.then(
        (value) => ({ value }),
        (error) => ({ error: String(error?.stack ?? error) }),
      ),
    );
  }
  return outcomes;
}

/**
 * Saves processes. `define` gets a function like parity(), but without `flags`, whose bodies run
 * one after another in one process per subject. They must leave nothing that affects the next.
 * @param {(parity: Function) => void} define
 * @param {{ flags?: string[] }} [options]
 */
function inOneProcess(define, options = {}) {
  const sources = [];
  const jobs = [];
  const outcomesOf = inParallel((subject) =>
    runProgram(runInTurn, { ...options, subject, args: [sources, jobs] }),
  );
  define((title, body, expected, { args = [] } = {}) => {
    const source = body.toString();
    if (!sources.includes(source)) sources.push(source);
    const index = jobs.push([sources.indexOf(source), args]) - 1;
    declare(title, expected, async (subject) => {
      const { value, error } = (await outcomesOf(subject))[index];
      if (error !== undefined) throw new Error(error);
      return value;
    });
  });
}

module.exports = { parity, parityOf, inOneProcess, titles, major, builtinUsesFrames };
