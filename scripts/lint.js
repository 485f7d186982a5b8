'use strict';
// Runs the formatters' checks, the linters and the type check. With file names, on those alone.

const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

process.chdir(path.join(__dirname, '..'));
const listing = [
  'ls-files',
  '--cached',
  '--others',
  '--exclude-standard',
  ...process.argv.slice(2),
];
const files = execFileSync('git', listing, { encoding: 'utf8' }).split('\n').filter(fs.existsSync);
const headers = path.join(fs.realpathSync(process.execPath), '..', '..', 'include');
const compilerFlags = [
  ...['-Isrc', '-Isrc/include', '-DNAPI_VERSION=9', '-D_GNU_SOURCE'],
  ...['-DNODE_ADDON_API_DISABLE_CPP_EXCEPTIONS', '-isystem', 'node_modules/node-addon-api'],
  ...['-isystem', path.join(headers, 'node'), '-idirafter', headers],
];

/** @type {[RegExp, (matching: string[]) => string[]][]} */
const checks = [
  [/\.[cm]?[jt]s$/, (matching) => ['node_modules/.bin/prettier', '--check', ...matching]],
  [/\.[cm]?js$/, (matching) => ['node_modules/.bin/eslint', ...matching]],
  [/^(lib|types)\//, () => ['node_modules/.bin/tsc']],
  [/\.(c|cc|h)$/, (matching) => ['clang-format', '--dry-run', '--Werror', ...matching]],
  [
    /\.c$/,
    (matching) => ['clang-tidy', '--quiet', ...matching, '--', '-std=c11', ...compilerFlags],
  ],
  [
    /\.cc$/,
    (matching) => ['clang-tidy', '--quiet', ...matching, '--', '-std=c++20', ...compilerFlags],
  ],
];

for (const [pattern, commandFor] of checks) {
  const matching = files.filter((file) => pattern.test(file));
  if (matching.length === 0) continue;
  const [command, ...args] = commandFor(matching);
  const { status, error, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
  console.log(`${status === 0 ? 'ok    ' : 'FAILED'} ${path.basename(command)} ${pattern}`);
  if (status !== 0) {
    console.log(error?.message ?? stdout + stderr);
    process.exitCode = 1;
  }
}
