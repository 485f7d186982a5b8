'use strict';
// Checks generated programs in this process, which is not fit for other tests afterwards.

const fc = require('fast-check');
const { Execution } = require('./execution');
const { programs } = require('./programs');

/** Runs what an `unhandled` statement put on its error. Any other error is a real one. */
function lastResort(error) {
  if (error?.react === undefined) throw error;
  error.react();
}

/**
 * Runs `count` programs for each stage in turn, and resolves to the totals. `failure` describes the
 * first program that misread, made as small as it can be.
 * @param {{ stages: string[][], count: number, seed: number }} plan a stage is a list of features
 */
module.exports = async function check(api, { stages, count, seed }) {
  process.on('uncaughtException', lastResort).on('unhandledRejection', lastResort);
  const totals = { programs: 0, reads: 0 };
  for (const [stage, features] of stages.entries()) {
    const stopWatching =
      features.includes('labels') && require('../../lib/store/records').watchRecords();
    const property = fc.asyncProperty(programs(features), async (program) => {
      const execution = new Execution(api, features);
      await execution.execute(program);
      totals.programs++;
      totals.reads += execution.reads;
      if (execution.faults.length > 0) throw new Error(execution.faults[0]);
    });
    const result = await fc.check(property, { numRuns: count, seed: seed + stage, unbiased: true });
    if (result.failed) {
      const program = JSON.stringify(result.counterexample[0]);
      return {
        ...totals,
        failure: `${result.errorInstance.message}, with [${features}] in ${program}`,
      };
    }
    if (stopWatching) stopWatching();
  }
  return totals;
};
