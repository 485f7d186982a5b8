'use strict';
// npm run release -- NODE20 NODE22 NODE24 NODE26 [--out FOLDER]
//
// Makes a tarball that holds this platform's binary for each major, given a `node` of each.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { root } = require('../lib/binary');
const { name, version, engines } = require('../package.json');

const { values: options, positionals: nodes } = parseArgs({
  allowPositionals: true,
  options: { out: { type: 'string', default: '.' } },
});

const run = (command, args, cwd) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function checkMajors() {
  const wanted = engines.node.split('||').map((range) => /\d+/.exec(range)[0]);
  const given = nodes.map((node) => /\d+/.exec(run(node, ['--version']))[0]);
  const missing = wanted.filter((major) => !given.includes(major));
  if (missing.length === 0) return;
  console.error(`Give the path of a node for each major. Missing: ${missing.join(', ')}`);
  process.exit(2);
}

/** Returns the path of the tarball, which it leaves in `work`. */
function pack(folder, work) {
  run('npm', ['pack', '--loglevel=error', '--pack-destination', work], folder);
  return path.join(work, `${name}-${version}.tgz`);
}

function addPrebuilt(node, stage) {
  run(node, [path.join(stage, 'scripts', 'build.js'), '--force']);
  const { builtPath, prebuiltPath } = JSON.parse(
    run(node, ['--print', 'JSON.stringify(require(process.argv[1]))', `${stage}/lib/binary`]),
  );
  fs.mkdirSync(path.dirname(prebuiltPath), { recursive: true });
  fs.renameSync(builtPath, prebuiltPath);
  run(node, ['--require', `${stage}/lib/register`, '--eval', '0']);
  console.error(`Built ${path.relative(stage, prebuiltPath)}`);
}

checkMajors();
const work = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-release-'));
try {
  // Compiling what was packed keeps the checkout's own objects and flags out of the release.
  run('tar', ['-xzf', pack(root, work)], work);
  const stage = path.join(work, 'package');
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(work, 'node_modules'));
  for (const node of nodes) addPrebuilt(node, stage);

  const tarball = path.resolve(
    options.out,
    `${name}-${version}-${process.platform}-${process.arch}.tgz`,
  );
  fs.mkdirSync(options.out, { recursive: true });
  fs.copyFileSync(pack(stage, work), tarball);
  console.log(tarball);
} finally {
  fs.rmSync(work, { recursive: true });
}
