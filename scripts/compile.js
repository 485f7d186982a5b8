'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

/** Returns the running Node's installation folder, if that holds this major's headers. */
function findHeaders() {
  const prefix = path.join(path.dirname(fs.realpathSync(process.execPath)), '..');
  const header = path.join(prefix, 'include', 'node', 'node_version.h');
  if (!fs.existsSync(header)) return undefined;
  const major = /#define NODE_MAJOR_VERSION (\d+)/.exec(fs.readFileSync(header, 'utf8'))?.[1];
  return process.versions.node.startsWith(`${major}.`) ? prefix : undefined;
}

/**
 * Runs node-gyp for the running Node, and shows its output only when it fails.
 * @param {string} directory holds a binding.gyp
 */
function compile(directory) {
  const env = { ...process.env };
  // binding.gyp runs `node`.
  env.PATH = `${path.dirname(process.execPath)}${path.delimiter}${env.PATH}`;
  const args = ['configure', 'build', '--jobs=max', `--directory=${directory}`];
  const nodedir = findHeaders();
  if (nodedir !== undefined) {
    // A `nodedir` in npm's settings would win, and may name another version's headers.
    delete env.npm_config_nodedir;
    args.push(`--nodedir=${nodedir}`);
  }

  const gyp = require.resolve('node-gyp/bin/node-gyp.js');
  const result = spawnSync(process.execPath, [gyp, '--loglevel=error', ...args], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (result.status !== 0) {
    throw new Error(
      `Compiling failed in ${directory}. It needs a C++ compiler, make and Python 3.`,
    );
  }
}

module.exports = { compile };
