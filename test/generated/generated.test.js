'use strict';
// Random programs, with each read checked against the model. test/soak/generated.js runs more.

const assert = require('node:assert');
const { runProgram } = require('../support/program');
const { checkFirstUses, checkStages, growingStages } = require('./check');
const { FEATURES } = require('./programs');

async function assertAgrees(count, checking) {
  const { programs, reads, failure } = await checking;
  assert.ifError(failure);
  assert.strictEqual(programs, count);
  assert(reads > 10 * programs, `Only ${reads} reads were checked`);
}

const without = (feature) => FEATURES.filter((other) => other !== feature);

describe('generated programs read what the model says', () => {
  it('under the built-in, where the documentation settles it', () =>
    assertAgrees(
      400,
      checkStages({ stages: [without('labels')], count: 400, seed: 1 }, { subject: 'builtin' }),
    ));

  it('under actx alone, and then mixed with the built-in', () =>
    assertAgrees(
      1200,
      checkStages({ stages: [without('builtins'), FEATURES], count: 600, seed: 2 }),
    ));

  for (const seed of [10, 20]) {
    it(`as features come into use in order ${seed}`, () =>
      assertAgrees(800, checkStages({ stages: growingStages(seed), count: 100, seed })));
  }

  it('when each has a process of its own', () =>
    assertAgrees(12, checkFirstUses({ count: 12, seed: 3 })));

  it('but not under a storage that is only a variable', async () => {
    const body = (_, plan) => {
      class Variable {
        #value;
        constructor({ defaultValue }) {
          this.#value = defaultValue;
        }
        getStore = () => this.#value;
        exit = (...call) => this.run(undefined, ...call);
        disable() {}
        run(value, callback, ...args) {
          const outer = this.#value;
          this.#value = value;
          try {
            return callback(...args);
          } finally {
            this.#value = outer;
          }
        }
      }
      return require('../generated/check').checkStagesHere({ AsyncLocalStorage: Variable }, plan);
    };
    const { failure } = await runProgram(body, { args: [{ stages: [[]], count: 100, seed: 4 }] });
    assert.match(failure, /^Storage \d read \w+, not \w+/);
  });
});
