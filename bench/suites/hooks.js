'use strict';

const { faster, noWorse, withinOfBuiltin, taxAtMost } = require('../targets');
const { chainOf, WITH_FLOOR } = require('../workloads');

const LIFECYCLE = ['init', 'before', 'after'];
const counts = { init: 0, before: 0, after: 0, destroy: 0 };
const counters = {
  init: () => void counts.init++,
  before: () => void counts.before++,
  after: () => void counts.after++,
  destroy: () => void counts.destroy++,
};

const withHooks =
  (events, loop, hookCount = 1) =>
  (api, subject) => {
    const callbacks = Object.fromEntries(events.map((event) => [event, counters[event]]));
    for (let i = 0; i < hookCount && subject !== 'floor'; i++) api.createHook(callbacks).enable();
    return loop;
  };

async function awaitLoop(n) {
  for (let i = 0; i < n; i++) await i;
}

/** Includes collecting every promise and delivering its `destroy`. */
async function awaitsUntilDestroyed() {
  const AWAITS = 400_000;
  const start = process.hrtime.bigint();
  const goal = counts.destroy + AWAITS * 2 - 100;
  await awaitLoop(AWAITS);
  while (counts.destroy < goal) {
    globalThis.gc();
    await new Promise(setImmediate);
  }
  return Number(process.hrtime.bigint() - start) / AWAITS;
}

module.exports = [
  {
    name: 'await with init, before, after',
    subjects: WITH_FLOOR,
    target: taxAtMost(2, 3),
    prepare: withHooks(LIFECYCLE, awaitLoop),
  },
  {
    name: 'await with destroy too, delivered',
    target: faster(3),
    flags: ['--expose-gc'],
    samples: 4,
    async sampler(api) {
      const loop = withHooks([...LIFECYCLE, 'destroy'], awaitsUntilDestroyed)(api);
      await loop();
      return loop;
    },
  },
  {
    name: 'await with 4 hooks',
    target: noWorse,
    prepare: withHooks(LIFECYCLE, awaitLoop, 4),
  },
  ...Object.entries({ nextTick: process.nextTick, setImmediate }).flatMap(([name, schedule]) => [
    {
      name: `${name} with init, before, after`,
      target: withinOfBuiltin(15),
      prepare: withHooks(LIFECYCLE, chainOf(schedule)),
    },
    {
      name: `${name} with destroy too`,
      target: noWorse,
      prepare: withHooks([...LIFECYCLE, 'destroy'], chainOf(schedule)),
    },
  ]),
  {
    name: 'executionAsyncId',
    target: noWorse,
    prepare: ({ executionAsyncId }) =>
      function loop(n) {
        let sum = 0;
        for (let i = 0; i < n; i++) sum ^= executionAsyncId();
        return sum;
      },
  },
];
