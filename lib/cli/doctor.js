'use strict';

const { Casebook } = require('../doctor/casebook');
const { setProgram } = require('../doctor/places');
const { toNumber } = require('./arguments');
const { runProgram } = require('./program');
const { formatReport } = require('./report');
const { print, printable } = require('./terminal');

const help = `Usage: actx doctor [options] script.js [args]

Runs a program, and reports to stderr where a context was lost or crossed, what blocked the event
loop and what holds the process open. The report comes at exit, on Ctrl-C or at the timeout.

  --json               print the report as one line of JSON
  --strict             exit with 1 if there is any finding
  --timeout SECONDS    end the program after this long
  --threshold MS       the shortest block to report (default 100)
  -h, --help           print this text`;

const options = /** @type {const} */ ({
  json: { type: 'boolean' },
  strict: { type: 'boolean' },
  threshold: { type: 'string', default: '100' },
});

/** @type {import('./main').Command['run']} */
async function run(program, { json, strict, threshold: text }) {
  const threshold = toNumber('threshold', text, 1, 86_400_000);
  const { script } = program;
  setProgram(script);
  const casebook = new Casebook(threshold);
  const settings = { command: 'doctor', script, threshold };
  const ending = await runProgram(program, settings, (message) => casebook.take(message));
  const report = { endedBy: ending.endedBy, exitCode: ending.code, ...casebook.close() };
  await print(json ? `\n${printable(JSON.stringify(report))}` : `\n${formatReport(report)}`);
  const fails = strict && report.findings.length > 0 && ending.code === 0;
  return fails ? { ...ending, code: 1 } : ending;
}

module.exports = { help, options, run };
