'use strict';
// Turns the figures of run.js, one run for each Node, into Markdown.

const os = require('node:os');
const { suiteNames, rowsOf } = require('./rows');
const { median } = require('./statistics');

const FIRST_SUITES = ['store', 'wide', 'floors', 'hooks', 'tracker', 'channel'];

const round = (value) => Number(value.toPrecision(3)).toLocaleString('en-US');
const line = (cells) => `| ${cells.join(' | ')} |\n`;
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map(line).join('');

function cell(result, subjects) {
  if (result === undefined) return 'not run';
  const { medians, met, target } = result;
  const figures = subjects
    .map((name) => (name in medians ? round(medians[name]) : '-'))
    .join(' / ');
  const ratio = 'builtin' in medians ? `${round(medians.builtin / medians.actx)}x<br>` : '';
  return `${ratio}${figures}${met === false ? `<br>**missed:** ${target}` : ''}`;
}

function suiteTable(suite, runs) {
  const rows = rowsOf(suite).map(({ name, unit, subjects }) => [
    `${name}<br>${unit}: ${subjects.join(' / ').replace('builtin', 'built-in')}`,
    ...runs.map(({ rows }) => cell(rows[`${suite}: ${name}`], subjects)),
  ]);
  return `### ${suite}\n\n${table(['', ...runs.map(({ node }) => node)], rows)}`;
}

/** How far the figures of a run agree with one another. */
function agreementTable(runs) {
  const summary = (title, valueOf) => [
    title,
    ...runs.map(({ rows }) => {
      const values = Object.values(rows).map(valueOf).filter(Number.isFinite);
      return `${round(median(values))} (${round(Math.max(...values))})`;
    }),
  ];
  return table(
    ['Median of the rows (worst)', ...runs.map(({ node }) => node)],
    [
      summary('Time through `import`, over `require`', (row) => row.overRequire.import),
      summary('Time through `actx/register`, over `require`', (row) => row.overRequire.register),
      summary("Spread of actx's figure, in percent", ({ spreads }) => spreads.actx * 100),
    ],
  );
}

function drawTables(runs) {
  const machine = `${os.availableParallelism()} cores of an ${os.cpus()[0].model}, ${os.type()} ${os.machine()}`;
  const suites = [...new Set([...FIRST_SUITES, ...suiteNames()])];
  const tables = suites.map((suite) => suiteTable(suite, runs));
  return [`Measured on ${machine}.\n`, agreementTable(runs), ...tables].join('\n');
}

module.exports = { drawTables };
