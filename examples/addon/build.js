'use strict';
// Builds the example for the running Node. In a package of your own, `node-gyp rebuild` does this.

const fs = require('node:fs');
const path = require('node:path');
const { includeDir } = require('actx');
const { compile } = require('../../scripts/compile');

const binary = path.join(__dirname, 'binaries', `primes-${process.versions.modules}.node`);
const sources = [path.join(__dirname, 'primes.c'), path.join(includeDir, 'actx.h')];
const modified = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (sources.some((source) => modified(source) > modified(binary))) {
  fs.rmSync(path.join(__dirname, 'build'), { recursive: true, force: true });
  compile(__dirname);
}
