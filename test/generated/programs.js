'use strict';
// Generates programs: lists of statements, each an object with an `op` that statements.js performs.

const fc = require('fast-check');
const { STORAGES } = require('./execution');

/**
 * What programs may use beyond run(), exit(), disable(), promises, timers and I/O. Most of these
 * change for good how a process carries contexts, so programs without them are tested too.
 */
const FEATURES = ['entering', 'resources', 'hooks', 'channels', 'errors', 'labels', 'builtins'];

const MAX_DEPTH = 4;

/** @param {string[]} features */
function programs(features) {
  const has = (feature) => features.includes(feature);
  const weighted = (entries) =>
    fc.oneof(
      ...entries
        .filter(([weight]) => weight > 0)
        .map(([weight, arbitrary]) => ({ weight, arbitrary })),
    );
  const only = (feature, weight) => (has(feature) ? weight : 0);
  const op = (name, fields = {}) =>
    fc.record({ op: fc.constant(name), ...fields }, { noNullPrototype: true });

  const storage = fc.nat(STORAGES - 1);
  const register = fc.nat(1);
  // Node's resources and channels are fair company for ours even where its storages are left out.
  const side = fc.constantFrom('ours', 'theirs');
  const promised = ['then', 'catch', 'finally', 'thenable', 'shared', 'vm'];
  const via = weighted([
    [12, fc.constantFrom(...promised, 'tick', 'immediate')],
    [only('resources', 2), fc.constant('microtask')],
    [1, fc.constantFrom('fs', 'timeout', 'interval', 'port')],
  ]);

  const leaves = [
    [16, op('read')],
    [1, op('disable', { storage })],
    [1, op('throw')],
    [only('entering', 5), op('enterWith', { storage })],
    [
      only('resources', 3),
      op('capture', { side, register, kind: fc.constantFrom('resource', 'bind', 'snapshot') }),
    ],
    [
      only('hooks', 3),
      op('toggleHook', {
        side,
        kind: fc.constantFrom('init', 'all', 'reading', 'running', 'noPromises'),
      }),
    ],
    [only('channels', 3), op('toggleBinding', { side, storage })],
  ];

  function bodyOf(depth) {
    const listOf = (entries) =>
      fc.array(weighted(entries), { maxLength: depth === 0 ? 6 : 4, size: 'max' });
    if (depth === MAX_DEPTH) return listOf(leaves);
    const body = bodyOf(depth + 1);
    const awaited = fc.constantFrom('value', 'promise', 'thenable', 'tick', 'rejection');
    const call = fc.constantFrom(
      'publish',
      'runStores',
      'traceSync',
      'tracePromise',
      'traceCallback',
    );
    return listOf([
      ...leaves,
      [12, op('run', { storage, body })],
      [2, op('exit', { storage, body })],
      [2, op('try', { body })],
      [12, op('later', { via, body })],
      [4, op('async', { before: body, awaited, after: body })],
      [only('entering', 3), op('withScope', { storage, body })],
      [only('entering', 1), op('scopeAcrossAwait', { storage, body })],
      [only('resources', 6), op('callCaptured', { register, body })],
      [only('channels', 5), op('channel', { side, call, body })],
      [only('errors', 2), op('unhandled', { via, listener: body })],
    ]);
  }

  return bodyOf(0);
}

module.exports = { FEATURES, programs };
