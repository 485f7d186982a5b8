'use strict';
// Lets `npm start` and `npm test` work alone on a fresh clone: installs what is missing, then builds.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { dependencies, devDependencies } = require('../package.json');

const root = path.join(__dirname, '..');
const omitDev = process.argv.includes('--omit=dev');
const needed = Object.keys({ ...dependencies, ...(omitDev ? {} : devDependencies) });

if (!needed.every((name) => fs.existsSync(path.join(root, 'node_modules', name)))) {
  const args = ['ci', '--ignore-scripts', omitDev ? '--omit=dev' : '--include=dev'];
  execFileSync('npm', args, { cwd: root, stdio: 'inherit' });
}
require('./build');
