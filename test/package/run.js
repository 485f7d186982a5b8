'use strict';
// node test/package/run.js [PATTERN]
//
// Installs the package outside the checkout in each way that docs/install.md gives, and runs the
// README's first example there. It compiles many times and needs the npm registry, so `npm test`
// leaves it out. $NODES holds node20/bin/node and so on, as .ci/tools installs them.

const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const work = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-package-'));
const MAJORS = [20, 22, 24, 26];
const nodes = process.env.NODES ?? path.join(os.homedir(), '.cache', 'actx-ci');
const nodeOf = (major) => path.join(nodes, `node${major}`, 'bin', 'node');
const NPM_OPTIONS = ['--no-audit', '--no-fund', '--prefer-offline'];

const [, example, exampleOutput] = /^```js\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/ms.exec(
  fs.readFileSync(path.join(root, 'README.md'), 'utf8'),
);

function attempt(command, args, cwd, env) {
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 900_000 };
  return spawnSync(command, args, options);
}

function run(command, args, cwd, env) {
  const { status, error, stdout, stderr } = attempt(command, args, cwd, env);
  assert.strictEqual(status, 0, `${command} ${args.join(' ')}\n${error ?? stdout + stderr}`);
  return stdout;
}

const lastLine = (text) => text.trim().split('\n').at(-1);

function folder(name) {
  return fs.mkdtempSync(path.join(work, `${name}-`));
}

function newProject(name = 'project') {
  const project = folder(name);
  fs.writeFileSync(path.join(project, 'package.json'), '{ "private": true }');
  fs.writeFileSync(path.join(project, 'example.js'), example);
  return project;
}

function checkInstalled(project, node = process.execPath) {
  const output = run(node, ['example.js'], project);
  assert.notStrictEqual(output, '');
  if (exampleOutput !== undefined) assert.strictEqual(output, exampleOutput);
  const isReplaced = "require('async_hooks').createHook === require('actx').createHook";
  assert.strictEqual(
    run(node, ['--require', 'actx/register', '-p', isReplaced], project),
    'true\n',
  );
  run(node, [path.join('node_modules', '.bin', 'actx'), '--help'], project);
}

/** Checks that the example fails with the one error, and returns the command which that gives. */
function checkRefused(project, node, cause) {
  const { status, stderr } = attempt(node, ['example.js'], project);
  assert.strictEqual(status, 1, stderr);
  assert.match(stderr, /code: 'ERR_ACTX_BINARY'/);
  assert.match(stderr, cause);
  return /run:\n +(.*)/.exec(stderr)[1];
}

function memoize(make) {
  let value;
  return () => (value ??= make());
}

const sourceTarball = memoize(() =>
  path.join(work, lastLine(run('npm', ['pack', '--pack-destination', work], root))),
);

const prebuiltTarball = memoize(() =>
  lastLine(
    run(process.execPath, ['scripts/release.js', ...MAJORS.map(nodeOf), '--out', work], root),
  ),
);

const npm12 = memoize(() => {
  const project = newProject('npm');
  run('npm', ['install', ...NPM_OPTIONS, 'npm@12'], project);
  return path.join(project, 'node_modules', 'npm', 'bin', 'npm-cli.js');
});

/** Holds the checkout's files as they stand, committed or not. */
function gitUrl() {
  const repository = folder('git');
  const listing = run('git', ['ls-files', '--cached', '--others', '--exclude-standard'], root);
  for (const file of listing.trim().split('\n')) {
    if (fs.existsSync(path.join(root, file)))
      fs.cpSync(path.join(root, file), path.join(repository, file));
  }
  run('git', ['init'], repository);
  run('git', ['add', '--all'], repository);
  run('git', ['-c', 'user.name=test', '-c', 'user.email=', 'commit', '-m', 'Test'], repository);
  return `git+file://${repository}`;
}

/** An environment with nothing to compile with: its PATH has only `node` and `sh`. */
function withoutCompiler(node) {
  const bin = folder('bin');
  fs.symlinkSync(node, path.join(bin, 'node'));
  fs.symlinkSync('/bin/sh', path.join(bin, 'sh'));
  return { PATH: bin };
}

function installPrebuilt(npm, node, ...options) {
  const project = newProject();
  const args = [npm, 'install', ...NPM_OPTIONS, ...options, prebuiltTarball()];
  run(node, args, project, withoutCompiler(node));
  return project;
}

const thisNpm = () => fs.realpathSync(lastLine(run('sh', ['-c', 'command -v npm'], root)));

const checks = {
  'npm pack: compiles on install, in a folder with a space in its name'() {
    const project = newProject('my project');
    run('npm', ['install', ...NPM_OPTIONS, '--ignore-scripts=false', sourceTarball()], project);
    checkInstalled(project);
    const other = MAJORS.find((major) => !process.version.startsWith(`v${major}.`));
    checkRefused(project, nodeOf(other), /binaries only for Node \d+\./);
  },

  'git URL: compiles on install'() {
    const project = newProject();
    run('npm', ['install', ...NPM_OPTIONS, '--ignore-scripts=false', gitUrl()], project);
    checkInstalled(project);
  },

  'npm pack under npm 12: the error gives a command that works'() {
    const project = newProject();
    run(nodeOf(26), [npm12(), 'install', ...NPM_OPTIONS, sourceTarball()], project);
    run('sh', ['-c', checkRefused(project, nodeOf(26), /has not been compiled/)], work);
    checkInstalled(project, nodeOf(26));
  },

  'release: runs on each major, with no compiler'() {
    for (const [npm, node, ...options] of [
      [npm12(), nodeOf(26)],
      [thisNpm(), process.execPath, '--ignore-scripts'],
      [thisNpm(), process.execPath, '--ignore-scripts=false'],
    ]) {
      const project = installPrebuilt(npm, node, ...options);
      for (const major of MAJORS) checkInstalled(project, nodeOf(major));
    }
  },

  'release: a binary that does not fit is refused'() {
    const project = installPrebuilt(thisNpm(), process.execPath, '--ignore-scripts');
    const prebuilds = path.join(project, 'node_modules', 'actx', 'prebuilds');
    const here = path.join(prebuilds, `${process.platform}-${process.arch}`);
    const binaryOf = (major) =>
      path.join(
        here,
        `actx-${lastLine(run(nodeOf(major), ['-p', 'process.versions.modules']))}.node`,
      );

    fs.copyFileSync(binaryOf(24), binaryOf(22));
    checkRefused(project, nodeOf(22), /built for another Node or system/);
    fs.writeFileSync(binaryOf(24), 'not a binary');
    checkRefused(project, nodeOf(24), /is damaged/);
    fs.renameSync(here, path.join(prebuilds, 'other-system'));
    checkRefused(project, nodeOf(26), /binaries only for .*Node 26 on other-system/);
  },
};

const pattern = new RegExp(process.argv[2] ?? '');
for (const [title, check] of Object.entries(checks).filter(([title]) => pattern.test(title))) {
  try {
    check();
    console.log(`ok     ${title}`);
  } catch (error) {
    console.log(`FAILED ${title}\n${error.stack}`);
    process.exitCode = 1;
  }
}
fs.rmSync(work, { recursive: true });
