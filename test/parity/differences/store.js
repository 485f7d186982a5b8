'use strict';

const {
  all,
  majors,
  majorsWithoutFrames,
  withFrames,
  withoutFrames,
} = require('../../support/nodes');

const changed = (fields) => (expected) => ({ ...expected, ...fields });
const each = (keys, value) => Object.fromEntries(keys.map((key) => [key, value]));
const siblingSees = changed({ sibling: 'first' });

module.exports = [
  {
    what: 'There is no `withScope()`.',
    ...majors(20, 22, 24),
    tests: each(
      [
        'withScope() lasts until it is disposed of, once',
        'withScope() restores its own storage alone, also after an await',
      ],
      /withScope is not a function/,
    ),
  },
  {
    what: 'The constructor ignores its options, so there is no `name` or `defaultValue`.',
    ...majors(20, 22),
    tests: {
      'name is the option as text, and read-only': [Array(5).fill(undefined), true],
      'defaultValue shows where nothing was set': (expected) =>
        each(Object.keys(expected), undefined),
      'bad options are refused': Array(5).fill('no error'),
    },
  },
  {
    what: '`defaultValue` is lost in asynchronous work and after a `run()`, and shows inside `exit()`.',
    ...majorsWithoutFrames(24, 26),
    tests: {
      'defaultValue shows where nothing was set': changed({
        afterRun: undefined,
        later: undefined,
      }),
      'undefined, null and exit() hide defaultValue': changed({ exit: ['default', 'default'] }),
      'withScope() restores its own storage alone, also after an await': [
        'scope',
        undefined,
        'other',
      ],
    },
  },
  {
    what: 'A `run()` inside `exit()` brings the exited store back, and an `enterWith()` there outlasts `exit()`.',
    ...withoutFrames,
    tests: {
      'exit() stays exited after a run() inside it': ['nested', 'request', 'request'],
      'enterWith() ends with an enclosing run() or exit()': changed({ exit: 'entered' }),
    },
  },
  {
    what: '`enterWith()` outlasts an enclosing `run()` that was given the store already current.',
    ...all,
    tests: {
      'enterWith() ends with an enclosing run() or exit()': changed({ sameValue: 'entered' }),
    },
  },
  {
    what: "`enterWith()` reaches a resource's later callbacks, such as the next request on a keep-alive or pipelined connection.",
    ...withoutFrames,
    tests: {
      ...each(
        ['keep-alive', 'pipelined'].map(
          (kind) => `in a request's handler callback misses the next ${kind} request`,
        ),
        changed({ atStart: [undefined, '/1', '/2'] }),
      ),
      'misses the next callback of the same resource': (expected) =>
        each(Object.keys(expected), 'entered'),
      'misses later callbacks that have no resource': changed({ exit: 'beforeExit' }),
    },
  },
  {
    what: 'Entering an `AsyncResource` again, from a `run()` inside it, gives the store of that `run()`.',
    ...withoutFrames,
    tests: { 're-entering a resource inside a run() gives the store of its creation': 'inner' },
  },
  {
    what: "The process's first `enterWith()`, made after an `await`, reaches the caller and other waiting functions.",
    ...majorsWithoutFrames(20, 22),
    tests: {
      'as the first use of an older storage stays in its await callback': siblingSees,
      'as the first use, after an await, misses the awaiting caller': changed({
        caller: 'signed in',
      }),
    },
  },
  {
    what: "`enterWith()` after an `await` reaches other waiting functions, if they all began to wait before the process's first storage was made.",
    ...withoutFrames,
    actxToo: majors(20),
    tests: { 'as the first use of a new storage stays in its await callback': siblingSees },
  },
  {
    what: "`enterWith()` in a `queueMicrotask()` callback reaches the next one, if both were queued before the process's first storage was made.",
    ...majorsWithoutFrames(24, 26),
    tests: { 'as the first use of a new storage stays in its microtask callback': siblingSees },
  },
  {
    what: '`disable()` reaches neither pending work nor an enclosing `run()`, and the storage is not collected.',
    ...withFrames,
    tests: {
      'disable() reaches pending work': Array(4).fill('pending'),
      'what disable() ended does not come back': changed({
        enclosing: 'outer',
        afterNextRun: 'old',
      }),
      'disabled storages are collected': 49,
    },
  },
  {
    what: 'Stores that `disable()` ended come back with the next `run()`.',
    ...withoutFrames,
    tests: { 'what disable() ended does not come back': changed({ afterNextRun: 'old' }) },
  },
  {
    what: 'Pending work keeps alive the values of storages that are disabled or out of reach, and storages that were never disabled pile up.',
    ...all,
    tests: {
      'storages that were never disabled are collected': 49,
      "pending work releases a disabled storage's value": ['alone', 'outer', 'inner'],
      "pending work releases a collected storage's value": ['alone', 'outer'],
    },
  },
  {
    what: 'A settled promise keeps its store alive.',
    ...withoutFrames,
    tests: { 'a settled promise releases its value': ['resolved', 'chained', 'async', 'rejected'] },
  },
  {
    what: 'A timer that has fired or been cleared keeps its store alive.',
    ...majors(20, 22, 24),
    actxToo: majors(20, 22, 24),
    tests: {
      'a timer that is over releases its value': [
        'firedTimeout',
        'firedImmediate',
        'clearedTimeout',
        'clearedInterval',
        'clearedImmediate',
      ],
    },
  },
  {
    what: "A thenable's `then()` sees the store in which the promise was made, rather than the resolver's.",
    ...withoutFrames,
    actxToo: majors(20),
    tests: { "a thenable sees the resolver's store, not the promise's": 'creator' },
  },
  {
    what: "An `'unhandledRejection'` listener sees the store in which the promise was made, rather than the rejecter's.",
    ...withoutFrames,
    tests: { 'the listener sees the store of the code that rejected': 'creator' },
  },
  {
    what: "An `'uncaughtException'` listener sees no store when a `queueMicrotask()` callback threw.",
    ...withoutFrames,
    tests: { 'the listener sees the store of a microtask': changed({ listener: [undefined] }) },
  },
  {
    what: "An HTTP/2 client stream that ends with trailers emits `'end'` in the store that opened the session.",
    ...majors(20, 22, 24),
    actxToo: majors(20, 22, 24),
    tests: {
      'calls that share an HTTP/2 session keep their own stores': (expected) =>
        expected.map(changed({ end: 'opener' })),
    },
  },
  {
    what: '`stream.finished()` calls back in the store of whatever ended the stream.',
    ...majors(20),
    actxToo: majors(20),
    tests: { "stream.finished() calls back in its caller's store": ['other', 'other'] },
  },
];
