'use strict';
// What actx costs a program that loads it and does not use it.

const { spawnSync } = require('node:child_process');
const { withinOfFloor } = require('../targets');
const { chainOf } = require('../workloads');

const subjects = ['actx', 'floor'];

/** The time that a whole process takes, with these options to load actx. */
const startUp = (name, options) => ({
  name,
  unit: 'ms',
  subjects,
  rounds: 3,
  samples: 12,
  target: { text: '5 ms over the floor', isMet: ({ actx, floor }) => actx - floor <= 5 },
  sampler(_, subject) {
    const args = options(subject === 'actx' ? 'actx' : 'node:async_hooks');
    return () => {
      const start = performance.now();
      if (spawnSync(process.execPath, args, { env: {} }).status !== 0)
        throw new Error(`Failed: ${args}`);
      return performance.now() - start;
    };
  },
});

const empty = require.resolve('../programs/empty.js');

module.exports = [
  startUp('start, with require', (name) => ['--require', name, empty]),
  startUp('start, with require and a first run()', (name) => [
    '-e',
    `new (require('${name}').AsyncLocalStorage)().run(1, Date)`,
  ]),
  startUp('start, with import', (name) => ['--import', name, empty]),
  startUp('start, with actx/register', (name) => [
    ...['--require', name === 'actx' ? 'actx/register' : name],
    empty,
  ]),
  {
    name: 'await and nextTick, actx unused',
    subjects,
    target: withinOfFloor(5),
    prepare: () => chainOf((next) => Promise.resolve().then(() => process.nextTick(next))),
  },
];
