'use strict';
// Reads a command's options, which end at the script: what follows is the script's.

const path = require('node:path');
const { parseArgs } = require('node:util');

// The longest delay that a timer takes.
const SECONDS_MAX = 2_147_483;

class UsageError extends Error {}

/** @type {(name: string, text: string, min: number, max: number) => number} */
function toNumber(name, text, min, max) {
  const value = Number(text);
  if (value >= min && value <= max) return value;
  throw new UsageError(`--${name} needs a number from ${min} to ${max}, not "${text}"`);
}

/** @param {string | undefined} script */
function resolveScript(script) {
  if (script === undefined) throw new UsageError('name the script to run');
  try {
    return require.resolve(path.resolve(script));
  } catch {
    throw new UsageError(`cannot find the script ${script}`);
  }
}

/**
 * @param {string[]} argv
 * @param {NonNullable<import('node:util').ParseArgsConfig['options']>} own the command's options
 * @returns {{ options: Record<string, any>, program: import('./program').Program } | undefined}
 *   nothing if help was asked for
 */
function readArguments(argv, own) {
  /** @type {typeof own} */
  const known = { ...own, timeout: { type: 'string' }, help: { type: 'boolean', short: 'h' } };
  const { tokens } = parseArgs({ args: argv, options: known, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === 'positional')?.index ?? argv.length;
  /** @type {Record<string, any>} */
  let options;
  try {
    options = parseArgs({ args: argv.slice(0, end), options: known }).values;
  } catch (error) {
    throw new UsageError(/** @type {Error} */ (error).message.split(/\.\s/)[0]);
  }
  if (options.help) return undefined;
  const { timeout } = options;
  const program = {
    timeout:
      timeout === undefined ? undefined : toNumber('timeout', timeout, 0.001, SECONDS_MAX) * 1000,
    script: resolveScript(argv[end]),
    args: argv.slice(end),
  };
  return { options, program };
}

module.exports = { UsageError, readArguments, toNumber };
