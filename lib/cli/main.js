#!/usr/bin/env node
'use strict';

const { UsageError, readArguments } = require('./arguments');
const { endLikewise } = require('./program');
const { printable } = require('./terminal');

/**
 * @typedef {object} Command
 * @property {string} help
 * @property {Parameters<typeof readArguments>[1]} options
 * @property {(program: import('./program').Program, options: Record<string, any>)
 *   => Promise<import('./program').Ending>} run
 */

const HELP = `Usage: actx COMMAND [options] script.js [args]

  doctor    find lost and crossed contexts, blocks, and what holds the process open
  trace     write a trace of the program's asynchronous work

Run "actx COMMAND --help" for a command's options, or "actx --version".`;

/** @type {Map<string, Command>} */
const commands = new Map(
  Object.entries({ doctor: require('./doctor'), trace: require('./trace') }),
);

/** @param {string[]} argv */
async function main([name, ...rest]) {
  if (name === '--help' || name === '-h') return console.log(HELP);
  if (name === '--version') return console.log(require('../../package.json').version);
  const command = commands.get(name);
  try {
    if (!command) throw new UsageError(name ? `unknown command "${name}"` : 'name a command');
    const given = readArguments(rest, command.options);
    if (given) endLikewise(await command.run(given.program, given.options));
    else console.log(command.help);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const prefix = command ? `actx ${name}` : 'actx';
    console.error(`${prefix}: ${printable(error.message)}\nRun "${prefix} --help" for usage.`);
    process.exitCode = 2;
  }
}

main(process.argv.slice(2));
