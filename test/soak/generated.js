'use strict';
// Checks many generated programs against the model, in the context mode that Node was started in.
//
//   node test/soak/generated.js [--programs 100000] [--seed 1]

const { parseArgs } = require('node:util');
const { checkFirstUses, checkStages, growingStages } = require('../generated/check');

/** Processes are short, since some of what can go wrong does so only on a feature's first use. */
const PER_STAGE = 250;
const FIRST_USES_PER_ROUND = 4;
/** A soak may run at low priority on a busy machine. */
const PATIENT = { timeout: 600_000 };

async function main() {
  const { values } = parseArgs({
    options: {
      programs: { type: 'string', default: '100000' },
      seed: { type: 'string', default: '1' },
    },
  });
  const [wanted, firstSeed] = [Number(values.programs), Number(values.seed)];
  if (!(wanted >= 1) || !Number.isSafeInteger(firstSeed)) {
    throw new RangeError('--programs must be a positive number, and --seed an integer');
  }
  const started = performance.now();
  let [programs, reads, seed] = [0, 0, firstSeed];
  const add = (result) => {
    if (result.failure !== undefined) throw new Error(`With --seed ${seed}: ${result.failure}`);
    programs += result.programs;
    reads += result.reads;
  };
  while (programs < wanted) {
    const stages = growingStages(seed);
    const count = Math.min(PER_STAGE, Math.ceil((wanted - programs) / stages.length));
    add(await checkStages({ stages, count, seed }, PATIENT));
    add(await checkFirstUses({ count: FIRST_USES_PER_ROUND, seed }, PATIENT));
    seed += stages.length;
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const mode = [process.version, ...process.execArgv].join(' ');
  console.log(
    `${mode}: ${programs} programs and ${reads} reads agreed with the model in ${seconds} s`,
  );
}

main();
