'use strict';
// The same job must give the same graph of events under actx and the built-in.

const assert = require('node:assert');
const { asyncWrapProviders } = require('node:async_hooks');
const { isDeepStrictEqual } = require('node:util');
const work = require('../fixtures/work');
const { major } = require('../support/parity');
const { runProgram } = require('../support/program');

const ATTEMPTS = 12;
const SNAPSHOT_JOBS = Object.keys(work).filter((name) => name.includes('heap snapshot'));
const QUICK_JOBS = Object.keys(work).filter((name) => !SNAPSHOT_JOBS.includes(name));
const SCRIPT_TYPES = [
  'Timeout',
  'Immediate',
  'TickObject',
  'Microtask',
  'QueuedRequest',
  'Emitter',
];

/** The providers that no job makes, and why. */
const NOT_MADE = [
  /^NONE$/, // No resource.
  /^(QUIC|DTLS)_/, // Experimental protocols, which need a Node built or started for them.
  /^JSUDPWRAP$/, // Reached only through Node's internal bindings.
  /^SIGINTWATCHDOG$/, // Made by --trace-sigint, before the program runs.
  // The jobs that lock, verify and export make resources of other types.
  major >= 26 ? /^(LOCKS|VERIFYREQUEST|KEYEXPORTREQUEST)$/ : /^(LOCKS|VERIFYREQUEST)$/,
];

function graphsOf(subject, names, withStore) {
  const body = (api, ...args) => require('../fixtures/event-graph')(api, ...args);
  // A datagram that can be sent at once gets no resource.
  return runProgram(body, { subject, flags: ['--test-udp-no-try-send'], args: [names, withStore] });
}

/**
 * Where the system decides how much one read brings, a job has several possible graphs. Such a job
 * is run again until both subjects have given the same one.
 */
async function compare(names, withStore) {
  const seen = Object.fromEntries(names.map((name) => [name, { actx: [], builtin: [] }]));
  const results = {};
  for (let left = names, attempt = 0; left.length > 0 && attempt < ATTEMPTS; attempt++) {
    const [ours, theirs] = await Promise.all(
      ['actx', 'builtin'].map((subject) => graphsOf(subject, left, withStore)),
    );
    left = left.filter((name) => {
      const { actx, builtin } = seen[name];
      actx.push(ours[name]);
      builtin.push(theirs[name]);
      const common = actx.find((graph) => builtin.some((other) => isDeepStrictEqual(graph, other)));
      results[name] = { actx: common ?? ours[name], builtin: common ?? theirs[name] };
      return common === undefined;
    });
  }
  return results;
}

for (const withStore of [false, true]) {
  describe(`the event graph${withStore ? ', inside a run(),' : ''} of`, () => {
    // Node can crash when it takes a snapshot of a heap that has the other jobs' remains.
    const groups = withStore ? [QUICK_JOBS] : [QUICK_JOBS, SNAPSHOT_JOBS];
    const results = {};
    before(async () => {
      for (const names of groups) Object.assign(results, await compare(names, withStore));
    });

    for (const name of groups.flat()) {
      it(name, () => {
        assert.match(results[name].actx[0], /done\(/);
        assert.deepStrictEqual(results[name].actx, results[name].builtin);
      });
    }

    if (withStore) return;
    it('these jobs, taken together, has every kind of resource that a program can make', () => {
      const lines = Object.values(results).flatMap(({ actx }) => actx);
      const made = new Set(lines.map((line) => line.split(' ')[1]));
      const isExcused = (type) => NOT_MADE.some((pattern) => pattern.test(type));
      const types = [...Object.keys(asyncWrapProviders), ...SCRIPT_TYPES];
      assert.deepStrictEqual(
        types.filter((type) => !made.has(type) && !isExcused(type)),
        [],
      );
    });
  });
}
