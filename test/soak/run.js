'use strict';
// npm run soak -- [http] [scale] [teardown] [--requests N] [--size N] [--workers N]
//
// Runs the named stages, or all of them, each in processes of its own.

const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { parseArgs } = require('node:util');

// Ten times the work may cost this many times as much, since larger tables fit the caches worse.
const GROWTH_MAX = 20;
// Below these, a figure says more about the runtime than about the work.
const LEAST = { time: 50, memory: 8 };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    requests: { type: 'string', default: '1000000' },
    size: { type: 'string', default: '1000000' },
    workers: { type: 'string', default: '1000' },
  },
});

function run(script, ...args) {
  const flags = [...process.execArgv, '--expose-gc'];
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return execFileSync(process.execPath, [...flags, path.join(__dirname, script), ...args], options);
}

function compareSizes(workload, size) {
  const [small, large] = [size / 10, size].map((n) =>
    JSON.parse(run('scale.js', workload, Math.ceil(n))),
  );
  console.log(
    `${workload}, ${size / 10} then ${size}: ${small.time} then ${large.time} ms of CPU, ` +
      `${small.memory} then ${large.memory} MiB`,
  );
  for (const [cost, least] of Object.entries(LEAST)) {
    const limit = GROWTH_MAX * Math.max(small[cost], least);
    assert.ok(large[cost] <= limit, `For ${workload}, ${cost} grows faster than the work`);
  }
}

const stages = {
  http: () => console.log(run('http.js', values.requests).trimEnd()),
  scale() {
    for (const workload of ['contexts', 'channels', 'chain']) compareSizes(workload, values.size);
    compareSizes('storages', values.size / 100);
  },
  teardown: () => console.log(run('teardown.js', values.workers).trimEnd()),
};

for (const [name, value] of Object.entries(values)) {
  assert.ok(/^[1-9]\d*$/.test(value), `--${name} must be a positive integer`);
}
for (const name of positionals) {
  assert.ok(Object.hasOwn(stages, name), `The stages are ${Object.keys(stages).join(', ')}`);
}
console.log(`Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(stages)) {
  console.log(`\n== ${name}`);
  const start = performance.now();
  stages[name]();
  console.log(`ok, in ${Math.round((performance.now() - start) / 1000)} s`);
}
