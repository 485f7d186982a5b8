'use strict';

const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { root, runNode } = require('../support/program');

const WRAPPED = ['malloc', 'calloc', 'realloc', 'actx_keys_init'];
const FEATURES = ['load', 'store', 'destroyHook', 'tracker', 'channels', 'threads', 'watchdog'];

/** Links the addon's object files again, with an allocator that can be told to fail. */
function linkTestBuild(binary) {
  const built = path.join(root, 'build', `abi-${process.versions.modules}`, 'build', 'Release');
  const objects = fs
    .readdirSync(path.join(root, 'src'), { recursive: true })
    .filter((file) => /\.cc?$/.test(file))
    .map((file) => path.join(built, 'obj.target', 'actx', 'src', file.replace(/\.cc?$/, '.o')));
  const headers = path.join(fs.realpathSync(process.execPath), '..', '..', 'include');
  const flags = [
    '-shared',
    '-fPIC',
    '-Isrc',
    `-I${headers}/node`,
    `-I${headers}`,
    '-Wl,-z,nodelete',
  ];
  flags.push(
    ...WRAPPED.map((name) => `-Wl,--wrap=${name}`),
    ...(process.env.LDFLAGS?.split(' ') ?? []),
  );
  execFileSync(
    'cc',
    [...flags, 'test/native/failing_malloc.c', ...objects, '-lstdc++', '-o', binary],
    { cwd: root },
  );
}

describe('a failed allocation', () => {
  let folder;
  before(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-memory-'));
    linkTestBuild(path.join(folder, 'actx-failing.node'));
  });
  after(() => fs.rmSync(folder, { recursive: true }));

  for (const feature of FEATURES) {
    it(`is an error or a counted drop, and is recovered from: ${feature}`, async () => {
      const args = [
        'test/fixtures/failing-allocations.js',
        path.join(folder, 'actx-failing.node'),
        feature,
      ];
      const { code, signal, stdout, stderr } = await runNode(args);
      assert.strictEqual(signal ?? code, 0, stderr);
      const { handled, error, ...others } = JSON.parse(stdout);
      assert.ok(handled + error > 0);
      assert.deepStrictEqual(others, { silentLoss: 0 });
    });
  }
});
