'use strict';
// npm run bench -- [PATTERN] [--rounds N] [--entries] [--out FILE]
//
// Runs the rows whose "suite: name" matches PATTERN on this Node, the subjects taking turns. With
// --entries, the first round of a per-call row also loads actx through `import` and through
// actx/register. With --out, the figures replace those of the same rows in FILE.

const fs = require('node:fs');
const { parseArgs } = require('node:util');
const { suiteNames, rowsOf } = require('./rows');
const { median, spread } = require('./statistics');
const { measureRound } = require('./round');

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    entries: { type: 'boolean' },
    out: { type: 'string' },
  },
});

async function measure(row) {
  const entries = options.entries && row.prepare ? ['import', 'register'] : [];
  const subjects = [...row.subjects, ...entries];
  const rounds = [await measureRound(row, subjects)];
  while (rounds.length < Math.min(options.rounds, row.rounds)) {
    // Which process starts first can decide where its threads run, so each has its turn.
    const first = rounds.length % row.subjects.length;
    const order = [...row.subjects.slice(first), ...row.subjects.slice(0, first)];
    rounds.push(await measureRound(row, order));
  }
  const bySubject = (summarize) =>
    Object.fromEntries(
      row.subjects.map((subject) => [subject, summarize(rounds.map((round) => round[subject]))]),
    );
  const overRequire = Object.fromEntries(
    entries.map((entry) => [entry, rounds[0][entry] / rounds[0].actx]),
  );
  const { suite, name, unit, target } = row;
  const medians = bySubject((values) => Number(median(values).toPrecision(4)));
  const spreads = bySubject((values) => Number(spread(values).toFixed(3)));
  const verdict = { target: target?.text, met: target?.isMet(medians) };
  return { suite, name, unit, medians, spreads, overRequire, ...verdict };
}

function format({ name, unit, medians, spreads, overRequire, target, met }) {
  const figures = Object.entries(medians).map(
    ([subject, value]) => `${subject} ${value} ${unit} ±${Math.round(spreads[subject] * 100)}%`,
  );
  for (const [entry, times] of Object.entries(overRequire)) {
    figures.push(`${entry} ${times.toFixed(2)} of actx`);
  }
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

async function main() {
  const pattern = new RegExp(positionals[0] ?? '');
  console.log(`Node ${process.version}`);
  for (const suite of suiteNames()) {
    const rows = rowsOf(suite).filter(({ name }) => pattern.test(`${suite}: ${name}`));
    if (rows.length > 0) console.log(suite);
    for (const row of rows) {
      const result = await measure(row);
      console.log(format(result));
      if (options.out) save(result);
    }
  }
}

main();
