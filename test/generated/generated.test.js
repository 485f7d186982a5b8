'use strict';
// Random programs, with each read checked against the model. test/soak/generated.js runs more.

const assert = require('node:assert');
const { growingStages, runPlan } = require('./plans');
const { FEATURES } = require('./programs');

async function assertAgrees(plan, subject) {
  const { programs, reads, failure } = await runPlan(plan, subject);
  assert.strictEqual(failure, undefined, failure);
  assert.strictEqual(programs, plan.count * plan.stages.length);
  assert(reads > 10 * programs, `Only ${reads} reads were checked`);
}

const without = (...features) => FEATURES.filter((feature) => !features.includes(feature));

describe('generated programs', () => {
  it('read what the model says under the built-in, where the documentation settles it', () =>
    assertAgrees({ stages: [without('labels')], count: 400, seed: 1 }, 'builtin'));

  it('read what the model says under actx alone, and then mixed with the built-in', () =>
    assertAgrees({ stages: [without('builtins'), FEATURES], count: 600, seed: 2 }));

  it('read what the model says as features come into use', () =>
    Promise.all(
      [10, 20].map((seed) => assertAgrees({ stages: growingStages(seed), count: 100, seed })),
    ));
});
