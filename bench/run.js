'use strict';
// npm run bench -- [PATTERN] [--rounds N] [--entries] [--out FILE]
//
// Runs the rows whose "suite: name" matches PATTERN on this Node, the subjects taking turns. With
// --entries, per-call rows also load actx through `import` and through actx/register. With --out,
// the figures replace those of the same rows in FILE.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { suiteNames, rowsOf } = require('./rows');
const { median, spread } = require('./statistics');

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    entries: { type: 'boolean' },
    out: { type: 'string' },
  },
});

const OTHER_ENTRIES = ['import', 'register'];

function measureOnce(row, contender) {
  const [subject, via] = OTHER_ENTRIES.includes(contender)
    ? ['actx', contender]
    : [contender, 'require'];
  const flags = typeof row.flags === 'function' ? row.flags(subject) : row.flags;
  const args = [...flags, ...(via === 'register' ? ['--require', 'actx/register'] : [])];
  args.push(path.join(__dirname, 'measure.js'), row.suite, row.name, subject, via);
  const { status, output } = spawnSync(process.execPath, args, {
    cwd: __dirname,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0 || !output[3])
    throw new Error(`${row.name} (${contender}) failed\n${output[2]}`);
  return JSON.parse(output[3]);
}

function measure(row) {
  const subjects = [...row.subjects, ...(options.entries && row.prepare ? OTHER_ENTRIES : [])];
  const figures = subjects.map(() => []);
  for (let round = 0; round < Math.min(options.rounds, row.rounds); round++) {
    subjects.forEach((subject, i) => figures[i].push(measureOnce(row, subject)));
  }
  const bySubject = (summarize) =>
    Object.fromEntries(subjects.map((subject, i) => [subject, summarize(figures[i])]));
  const { suite, name, unit, target } = row;
  const medians = bySubject((values) => Number(median(values).toPrecision(4)));
  const spreads = bySubject((values) => Number(spread(values).toFixed(3)));
  return { suite, name, unit, medians, spreads, target: target?.text, met: target?.isMet(medians) };
}

function format({ name, unit, medians, spreads, target, met }) {
  const figures = Object.entries(medians).map(
    ([subject, value]) => `${subject} ${value} ${unit} ±${Math.round(spreads[subject] * 100)}%`,
  );
  const ratio = 'builtin' in medians ? `${(medians.builtin / medians.actx).toFixed(2)}x` : '';
  const verdict = target === undefined ? '' : `${met ? 'met' : 'MISSED'}: ${target}`;
  const columns = [name.padEnd(44), ratio.padStart(8), ...figures.map((text) => text.padEnd(22))];
  return `  ${columns.join('  ')}  ${verdict}`.trimEnd();
}

function save(result) {
  const saved = fs.existsSync(options.out) ? JSON.parse(fs.readFileSync(options.out)).rows : {};
  const rows = { ...saved, [`${result.suite}: ${result.name}`]: result };
  fs.writeFileSync(options.out, JSON.stringify({ node: process.version, rows }));
}

const pattern = new RegExp(positionals[0] ?? '');
console.log(`Node ${process.version}`);
for (const suite of suiteNames()) {
  const rows = rowsOf(suite).filter(({ name }) => pattern.test(`${suite}: ${name}`));
  if (rows.length > 0) console.log(suite);
  for (const row of rows) {
    const result = measure(row);
    console.log(format(result));
    if (options.out) save(result);
  }
}
