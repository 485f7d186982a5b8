'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { root, runNode } = require('../support/program');

describe('the declarations', () => {
  let project, program, ts;

  before(() => {
    ts = require('typescript');
    project = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-types-'));
    fs.mkdirSync(path.join(project, 'node_modules'));
    fs.symlinkSync(root, path.join(project, 'node_modules', 'actx'));
    const files = ['uses.cts', 'uses.mts'].map((name) => path.join(project, name));
    for (const file of files) fs.copyFileSync(path.join(__dirname, 'fixtures/types/uses.ts'), file);
    program = ts.createProgram(files, {
      strict: true,
      exactOptionalPropertyTypes: true,
      module: ts.ModuleKind.NodeNext,
      target: ts.ScriptTarget.ES2022,
      lib: ['lib.esnext.d.ts'],
      types: ['node'],
      typeRoots: [path.join(root, 'node_modules', '@types')],
    });
  });
  after(() => fs.rmSync(project, { recursive: true }));

  it('compile in a strict project, as CommonJS and as ES modules', () => {
    const ours = program.getSourceFiles().filter((file) => !file.fileName.includes('node_modules'));
    assert(ours.some((file) => file.fileName.endsWith('async_hooks.d.ts')));
    const errors = ours.flatMap((file) => ts.getPreEmitDiagnostics(program, file));
    assert.strictEqual(ts.formatDiagnostics(errors, ts.createCompilerHost({})), '');
  });

  it('describe what runs', async () => {
    program.emit();
    for (const file of ['uses.cjs', 'uses.mjs']) {
      const { stdout, stderr } = await runNode([file], { cwd: project });
      assert.deepStrictEqual({ stdout, stderr }, { stdout: '11 2 true\n', stderr: '' });
    }
  });

  it('name every export, and no other value', () => {
    const checker = program.getTypeChecker();
    for (const entry of ['index', 'async_hooks', 'diagnostics_channel']) {
      const file = program.getSourceFile(path.join(root, 'types', `${entry}.d.ts`));
      const declared = checker.getTypeOfSymbol(checker.getSymbolAtLocation(file)).getProperties();
      const exported = Object.keys(require(path.join(root, 'lib', entry)));
      assert.deepStrictEqual(declared.map(({ name }) => name).sort(), exported.sort());
    }
  });
});
