'use strict';
// Checks generated programs against the model. Each check resolves to its totals, and to a
// `failure` that describes the first program to misread, made as small as it can be.

const fc = require('fast-check');
const { runProgram } = require('../support/program');
const { execute } = require('./execution');
const { FEATURES, programs } = require('./programs');

/** @param {{ programs: number, reads: number, failure?: string }} totals */
async function check(totals, features, arbitrary, { count, seed }, run) {
  const property = fc.asyncProperty(arbitrary, async (program) => {
    const { reads, faults } = await run(program);
    totals.programs++;
    totals.reads += reads;
    if (faults.length > 0) throw new Error(faults[0]);
  });
  const result = await fc.check(property, { numRuns: count, seed, unbiased: true });
  if (!result.failed) return totals;
  const program = JSON.stringify(result.counterexample[0]);
  const failure = `${result.errorInstance.message}, with [${features}] in ${program}`;
  return Object.assign(totals, { failure });
}

/** Runs in the child. */
async function checkStagesHere(api, { stages, count, seed }) {
  const totals = { programs: 0, reads: 0 };
  for (const [stage, features] of stages.entries()) {
    const run = (program) => execute(api, features, program);
    await check(totals, features, programs(features), { count, seed: seed + stage }, run);
    if ('failure' in totals) break;
  }
  return totals;
}

/**
 * Runs `count` programs for each stage in turn, all in one fresh process.
 * @param {{ stages: string[][], count: number, seed: number }} plan a stage is a list of features
 */
function checkStages(plan, options) {
  const body = (api, plan) => require('../generated/check').checkStagesHere(api, plan);
  return runProgram(body, { ...options, args: [plan] });
}

/** Gives each of `count` long programs a process, so that first uses come amid pending work. */
function checkFirstUses({ count, seed }, options) {
  const long = fc
    .array(programs(FEATURES), { minLength: 4, maxLength: 4 })
    .map((parts) => parts.flat());
  const body = (api, ...args) => require('../generated/execution').execute(api, ...args);
  const run = (program) => runProgram(body, { ...options, args: [FEATURES, program] });
  return check({ programs: 0, reads: 0 }, FEATURES, long, { count, seed }, run);
}

/** Stages that begin with no features and gain one at a time, in an order that the seed decides. */
function growingStages(seed) {
  const shuffled = fc.shuffledSubarray(FEATURES, { minLength: FEATURES.length });
  const [order] = fc.sample(shuffled, { seed, numRuns: 1, unbiased: true });
  return [[], ...order.map((_, index) => order.slice(0, index + 1))];
}

module.exports = { checkStages, checkStagesHere, checkFirstUses, growingStages };
