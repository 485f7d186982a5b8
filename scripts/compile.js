'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

/**
 * Runs node-gyp for the running Node, and shows its output only when it fails.
 * @param {string} directory holds a binding.gyp
 */
function compile(directory) {
  const env = { ...process.env };
  // A `nodedir` in npm's settings may name another version's headers.
  delete env.npm_config_nodedir;
  const prefix = path.join(path.dirname(fs.realpathSync(process.execPath)), '..');
  const hasHeaders = fs.existsSync(path.join(prefix, 'include', 'node', 'node_api.h'));
  const args = ['configure', 'build', '--jobs=max', `--directory=${directory}`];
  if (hasHeaders) args.push(`--nodedir=${prefix}`);

  const gyp = require.resolve('node-gyp/bin/node-gyp.js');
  const result = spawnSync(process.execPath, [gyp, '--loglevel=error', ...args], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (result.status !== 0) throw new Error(`node-gyp failed in ${directory}`);
}

module.exports = { compile };
