'use strict';

const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { cpuPerRequest, listen } = require('../load');
const { median } = require('../statistics');
const { faster, withinOfFloor } = require('../targets');

/** The tracker's table as a program would keep it: live resources, and times for each type. */
function trackWithMap({ createHook }, promises) {
  const resources = new Map();
  const types = new Map();
  const starts = [];
  const addTime = (times, ms) => {
    times.total += ms;
    times.buckets[32 - Math.clz32(ms * 1e3)]++;
  };
  const newTimes = () => ({ total: 0, buckets: new Float64Array(33) });
  createHook({
    init(id, type, triggerId) {
      if (!promises && type === 'PROMISE') return;
      if (!types.has(type)) {
        types.set(type, { created: 0, alive: 0, callbacks: 0, wait: newTimes(), run: newTimes() });
      }
      const totals = types.get(type);
      totals.created++;
      totals.alive++;
      const created = performance.now();
      resources.set(id, { type, totals, triggerId, created, idleSince: created });
    },
    before(id) {
      const resource = resources.get(id);
      if (resource === undefined) return;
      starts.push(performance.now());
      resource.totals.callbacks++;
      addTime(resource.totals.wait, starts.at(-1) - resource.idleSince);
    },
    after(id) {
      const resource = resources.get(id);
      if (resource === undefined) return;
      resource.idleSince = performance.now();
      addTime(resource.totals.run, resource.idleSince - starts.pop());
    },
    destroy(id) {
      const resource = resources.get(id);
      if (resources.delete(id)) resource.totals.alive--;
    },
  }).enable();
  return {
    stats: () => structuredClone(Object.fromEntries(types)),
    alive() {
      const now = performance.now();
      return Array.from(resources, ([id, { type, triggerId, created }]) => {
        return { id, type, triggerId, age: now - created };
      });
    },
  };
}

/** The subject 'feed' is the least that hearing of Node's resources can cost. */
function track(api, subject, options = {}) {
  if (subject === 'actx') return api.createTracker(options).start();
  if (subject === 'builtin') return trackWithMap(api, options.promises);
  if (subject === 'handles') return require('actx').createTracker({ only: 'handles' }).start();
  if (subject === 'feed') {
    const ignore = () => {};
    const hook = { init: ignore, before: ignore, after: ignore, trackPromises: false };
    require('actx').createHook(hook).enable();
  }
}

const nextTurn = () => new Promise(setImmediate);

// Each lets the loop turn now and then, as a server does, so that `destroy` is delivered.
const workloads = {
  async awaits(n) {
    for (let i = 1; i <= n; i++) await (i % 1000 === 0 ? nextTurn() : i);
    await nextTurn();
  },
  ticks: (n) =>
    new Promise((resolve) => {
      const step = () =>
        n-- === 0 ? setImmediate(resolve) : (n % 1000 ? process.nextTick : setImmediate)(step);
      step();
    }),
  async 'cleared timers'(n) {
    for (let i = 1; i <= n; i++) {
      const timer = setTimeout(() => {}, 1000);
      if (i % 100 === 0) await nextTurn();
      clearTimeout(timer);
    }
  },
};

/** Wall time over a run long enough to take in the collections and writes that it causes. */
async function nanosecondsEach(workload, finish = () => {}) {
  const count = 300_000;
  const start = performance.now();
  await workload(count);
  finish();
  return ((performance.now() - start) * 1e6) / count;
}

async function warmUp(workload) {
  for (let i = 0; i < 10; i++) await workload(5000);
}

const tableRow = (name, options, target) => ({
  name: `table, ${name}${options.stacks ? `, stacks: ${options.stacks}` : ''}`,
  target,
  rounds: 3,
  subjects: options.stacks ? ['actx', 'floor'] : ['actx', 'builtin', 'floor'],
  async measure(api, subject) {
    track(api, subject, options);
    await warmUp(workloads[name]);
    return nanosecondsEach(workloads[name]);
  },
});

const traceFile = path.join(os.tmpdir(), 'actx-bench-trace.json');
const traceFlags = [
  '--trace-event-categories=node.async_hooks',
  `--trace-event-file-pattern=${traceFile}`,
];

const traceRow = (name, promises) => ({
  name: `trace, ${name}`,
  target: faster(10),
  flags: (subject) => (subject === 'builtin' ? traceFlags : []),
  rounds: 3,
  async measure(api, subject) {
    const tracker = subject === 'actx' ? track(api, subject, { promises, trace: traceFile }) : null;
    await warmUp(workloads[name]);
    const figure = await nanosecondsEach(workloads[name], () => tracker?.stop());
    if (tracker?.usage().droppedSlices > 0) throw new Error('The trace is not complete');
    fs.rmSync(traceFile, { force: true });
    return figure;
  },
});

const servers = {
  'bare HTTP': () => (request, response) => response.end('hello'),
  Express: () =>
    require('express')().get('/users/:id', async (request, response) => {
      response.json({ id: await request.params.id });
    }),
};

const serverRow = (name, requests) => ({
  name: `CPU per request, ${name}`,
  unit: 'µs',
  rounds: 3,
  target: withinOfFloor(5),
  subjects: ['actx', 'builtin', 'handles', 'feed', 'floor'],
  async sampler(api, subject) {
    track(api, subject);
    const port = await listen(http.createServer(servers[name]()));
    return cpuPerRequest({ port, path: '/users/7', requests });
  },
});

const MILLION = 1e6;
const living = {
  timers: () => setTimeout(() => {}, 60_000),
  promises: () => new Promise(() => {}),
};

const queryRow = (method, kind) => ({
  name: `${method}(), a million live ${kind}`,
  unit: 'ms',
  rounds: 3,
  measure(api, subject) {
    const tracker = track(api, subject, { promises: kind === 'promises' });
    globalThis.kept = Array.from({ length: MILLION }, living[kind]);
    const samples = Array.from({ length: 3 }, () => {
      const start = performance.now();
      tracker[method]();
      return performance.now() - start;
    });
    return median(samples);
  },
});

module.exports = [
  tableRow('awaits', { promises: true }, faster(5)),
  tableRow('ticks', {}),
  tableRow('cleared timers', {}),
  tableRow('cleared timers', { stacks: 'handles' }),
  tableRow('ticks', { stacks: 'handles' }),
  serverRow('bare HTTP', 2000),
  serverRow('Express', 500),
  traceRow('awaits', true),
  traceRow('ticks', false),
  ...['stats', 'alive'].flatMap((method) =>
    Object.keys(living).map((kind) => queryRow(method, kind)),
  ),
];
