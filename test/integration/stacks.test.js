'use strict';

const assert = require('node:assert');
const { builtinUsesFrames } = require('../support/parity');
const { runNode } = require('../support/program');
const { FLAG, outputOf, bothWays } = require('./fixtures/flag');
const { REQUESTS } = require('./fixtures/stacks/load');

/** What a fixture prints when each step of each request found that request's id. */
function everyStepRight(steps) {
  const ids = Array.from({ length: REQUESTS }, (_, i) => `r${i}`);
  const stepsOf = (id) => Object.fromEntries([...steps, 'response'].map((step) => [step, id]));
  return Object.fromEntries(ids.map((id) => [id, stepsOf(id)]));
}

function stack(title, [fixture, ...args], steps) {
  it(title, async () => {
    const expected = everyStepRight(steps);
    const outputs = await bothWays(`stacks/${fixture}`, ...args);
    assert.deepStrictEqual(outputs, { builtin: expected, actx: expected });
  });
}

/** Runs a fixture on the built-ins, beside a storage of actx's, and under the flag. */
async function assertAllGive(fixture, expected) {
  const [{ builtin, actx }, beside] = await Promise.all([
    bothWays(`stacks/${fixture}`, 'node:async_hooks'),
    outputOf([], `stacks/${fixture}`, 'actx'),
  ]);
  assert.deepStrictEqual(
    { builtin, beside, actx },
    { builtin: expected, beside: expected, actx: expected },
  );
}

/** Skips the enclosing suite, and says why, since the reporter would not. */
function skipUnless(condition, message) {
  before(function () {
    if (condition) return;
    console.log(`\n  Skipped ${message}`);
    this.skip();
  });
}

describe('real stacks, with and without the flag', () => {
  const hooks = ['onRequest', 'preHandler', 'onSend', 'onResponse'];
  stack(
    'Fastify, its request context and pino',
    ['fastify.js'],
    [...hooks, 'handler', 'errorHandler'],
  );
  stack('Express and its body parser', ['express.js'], ['parsed', 'handler', 'errorHandler']);
  stack('nestjs-cls as middleware', ['nest.js', 'middleware'], ['handler', 'interceptor']);
  stack('nestjs-cls as a guard', ['nest.js', 'guard'], ['handler', 'interceptor']);
  stack('undici and fetch', ['undici.js'], ['callback', 'published', 'request', 'fetch']);
  stack('piscina', ['piscina.js'], ['hook', 'worker', 'result']);

  it('two services traced by OpenTelemetry', async () => {
    const orders = 30;
    const tree = (_, i) =>
      [
        'shop: GET /order/ITEM',
        '  shop: price ITEM',
        '  shop: reserve ITEM',
        '    shop: GET /stock/ITEM',
        '      stock: GET /stock/ITEM',
        '        stock: count ITEM\n',
      ]
        .join('\n')
        .replaceAll('ITEM', `item-${i + 1}`);
    const stdout = Array.from({ length: orders }, tree).join('');
    const run = (flags) => runNode([...flags, 'examples/tracing/main.js', `${orders}`]);
    for (const result of await Promise.all([[], FLAG].map(run))) {
      assert.deepStrictEqual(result, { code: 0, signal: null, stdout, stderr: '' });
    }
  });

  it("dd-trace's storage", () => {
    const resumed = builtinUsesFrames ? 'frames' : 'resumed';
    return assertAllGive('dd-trace.js', everyStepRight(['entered', resumed, 'handle', 'restored']));
  });

  describe('PostgreSQL', () => {
    skipUnless(process.env.PGHOST, 'the pg and Knex tests: PGHOST names no PostgreSQL server.');
    stack('pg with a pool', ['pg.js'], ['pooled', 'sent', 'failed', 'bound']);
    stack('Knex', ['knex.js'], ['awaited', 'returned', 'chained', 'gathered', 'transaction']);
  });

  describe("addons that read V8's slot", () => {
    skipUnless(
      builtinUsesFrames,
      'the pprof and Sentry tests: this Node keeps no stores in the slot.',
    );

    it('@datadog/pprof labels its samples', () =>
      assertAllGive('pprof.js', { labels: [['first'], ['second']], stores: ['first', 'second'] }));

    it('@sentry/node-native-stacktrace finds the store', () =>
      assertAllGive('sentry.js', {
        run: 'request',
        later: 'request',
        nested: 'nested',
        exit: null,
        restored: 'request',
        outside: null,
        enterWith: 'entered',
        disabled: null,
      }));
  });
});
