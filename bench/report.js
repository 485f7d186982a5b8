'use strict';
// npm run bench:report -- [--only PATTERN] [--rounds N] NODE...
//
// Measures every row on each of these Node binaries, provided that it passes the parity suite, then
// rewrites the tables in docs/performance.md and the README's chart. With no binaries it redraws them
// from the last figures, which are kept in build/bench/.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { drawChart } = require('./chart');
const { drawTables } = require('./tables');

const root = path.join(__dirname, '..');
const figures = path.join(root, 'build', 'bench');
const { values: options, positionals: nodes } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, rounds: { type: 'string', default: '5' } },
});

fs.mkdirSync(figures, { recursive: true });
for (const node of nodes) {
  const run = (...args) => execFileSync(node, args, { cwd: root, stdio: 'inherit' });
  const major = parseInt(execFileSync(node, ['-p', 'process.versions.node']));
  run('scripts/setup.js');
  run('node_modules/mocha/bin/mocha.js', '--ignore', 'test/!(parity)/**');
  const out = path.join(figures, `${major}.json`);
  run('bench/run.js', options.only, '--entries', '--rounds', options.rounds, '--out', out);
}

const runs = fs.readdirSync(figures).map((file) => require(path.join(figures, file)));
const page = path.join(root, 'docs', 'performance.md');
const MARK = '<!-- bench/report.js writes everything below this line. -->\n';
const [prose] = fs.readFileSync(page, 'utf8').split(MARK);
fs.writeFileSync(page, `${prose}${MARK}\n${drawTables(runs)}`);
fs.writeFileSync(path.join(root, 'docs', 'speed.svg'), drawChart(runs));
