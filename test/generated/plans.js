'use strict';

const fc = require('fast-check');
const { runProgram } = require('../support/program');
const { FEATURES } = require('./programs');

/** Stages that begin with no features and gain one at a time, in an order that the seed decides. */
function growingStages(seed) {
  const shuffled = fc.shuffledSubarray(FEATURES, { minLength: FEATURES.length });
  const [order] = fc.sample(shuffled, { seed, numRuns: 1, unbiased: true });
  return [[], ...order.map((_, index) => order.slice(0, index + 1))];
}

/** Resolves to what check.js does for this plan, in a fresh process. */
function runPlan(plan, subject = 'actx') {
  return runProgram((api, plan) => require('../generated/check')(api, plan), {
    subject,
    args: [plan],
  });
}

module.exports = { growingStages, runPlan };
