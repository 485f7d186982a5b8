'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { UsageError } = require('./arguments');
const { runProgram } = require('./program');
const { print, printable } = require('./terminal');

const help = `Usage: actx trace [options] script.js [args]

Runs a program, and writes a trace of its asynchronous work for Perfetto or Chrome.

  -o, --output FILE    where to write the trace (default actx-trace.json)
  --promises           include promises, which makes the trace much larger
  --timeout SECONDS    end the program after this long
  -h, --help           print this text`;

const options = /** @type {const} */ ({
  output: { type: 'string', short: 'o', default: 'actx-trace.json' },
  promises: { type: 'boolean', default: false },
});

/** @type {(file: string, script: string) => void} */
function checkOutput(file, script) {
  try {
    fs.closeSync(fs.openSync(file, 'a'));
  } catch (error) {
    throw new UsageError(`cannot write the trace: ${/** @type {Error} */ (error).message}`);
  }
  if (fs.realpathSync(file) === script)
    throw new UsageError('the trace would overwrite the script');
}

/** @type {import('./main').Command['run']} */
async function run(program, { output, promises }) {
  const file = path.resolve(output);
  checkOutput(file, program.script);
  let failure = '';
  const ending = await runProgram(program, { command: 'trace', file, promises }, (message) => {
    if (message.event === 'traceError') failure = message.message;
  });
  if (failure) {
    await print(`\nactx trace: the trace is incomplete: ${printable(failure)}`);
    return ending.code === 0 ? { ...ending, code: 1 } : ending;
  }
  await print(
    `\nactx trace: wrote ${printable(output)}\n` +
      'Open it at https://ui.perfetto.dev with "Open trace file", or in chrome://tracing.',
  );
  return ending;
}

module.exports = { help, options, run };
