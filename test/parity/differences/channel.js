'use strict';

const before26 = { where: '20, 22, 24', applies: ({ major }) => major < 26 };

module.exports = [
  {
    what: '`boundedChannel()`, `BoundedChannel` and `channel.withStoreScope()` are missing.',
    ...before26,
    tests: {
      'keeps stores entered for a withStoreScope()': /withStoreScope is not a function/,
      'publishes around a bounded run or scope': /boundedChannel is not a function/,
    },
  },
  {
    what: 'A channel that has refused a subscriber says that it has subscribers.',
    ...before26,
    tests: { 'stays inactive after refusing a subscriber': true },
  },
  {
    what: '`runStores()` enters the store that was bound last first.',
    ...before26,
    tests: { 'enters stores in the order they were bound': [3, 2, 1] },
  },
  {
    what: '`tracePromise()` turns a thenable or a plain value into a promise.',
    ...before26,
    tests: {
      'hands back a thenable itself, and still traces it': ([, log]) => [[false, false], log],
      'warns when tracePromise() gets no thenable, and returns the value': [false, 'asyncStart'],
    },
  },
  {
    what: '`tracePromise()` does not enter the stores bound to `asyncStart`.',
    ...before26,
    tests: { "enters asyncStart's stores when a promise settles": [undefined, undefined] },
  },
  {
    what: "`traceCallback()` loses the callback's return value.",
    ...before26,
    tests: {
      "passes on a traced callback's this, stores and result": ([, seen]) => [undefined, seen],
    },
  },
  {
    what: '`traceCallback()` throws when it is given no context.',
    where: '26',
    applies: ({ major }) => major >= 26,
    tests: { 'gives each traced call a default context of its own': /not extensible/ },
  },
  {
    what: 'A subscription is lost if an earlier channel of that name has just been collected.',
    where: '20',
    applies: ({ major }) => major < 22,
    tests: { 'keeps a subscription under the name of a channel just collected': [] },
  },
];
