'use strict';
// Compiles the addon for the running Node, unless its binary is already up to date.

const fs = require('node:fs');
const path = require('node:path');
const { compile } = require('./compile');
const { root, builtPath, prebuiltPath } = require('../lib/binary');

/** One may be there and still not fit, as on a system with another C library. */
function prebuiltLoads() {
  try {
    require(prebuiltPath);
    return true;
  } catch {
    return false;
  }
}

function isUpToDate() {
  const built = fs.statSync(builtPath, { throwIfNoEntry: false });
  if (built === undefined) return prebuiltLoads();
  const sources = fs.readdirSync(path.join(root, 'src'), { recursive: true, encoding: 'utf8' });
  return ['binding.gyp', ...sources.map((file) => path.join('src', file))].every(
    (file) => fs.statSync(path.join(root, file)).mtimeMs <= built.mtimeMs,
  );
}

if (process.argv.includes('--force') || !isUpToDate()) {
  // Each Node major compiles in a folder of its own, so switching between them stays incremental.
  const stage = path.join(root, 'build', `abi-${process.versions.modules}`);
  fs.mkdirSync(stage, { recursive: true });
  fs.mkdirSync(path.dirname(builtPath), { recursive: true });
  fs.copyFileSync(path.join(root, 'binding.gyp'), path.join(stage, 'binding.gyp'));
  for (const folder of ['src', 'binaries']) {
    fs.rmSync(path.join(stage, folder), { force: true });
    fs.symlinkSync(path.join('..', '..', folder), path.join(stage, folder));
  }
  fs.rmSync(builtPath, { force: true });
  compile(stage);
}
