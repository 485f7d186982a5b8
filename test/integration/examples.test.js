'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { root, runNode } = require('../support/program');

describe('the request-id example', () => {
  it('logs every line under its own request', async () => {
    const { code, stdout, stderr } = await runNode(['examples/request-id/main.js']);
    assert.strictEqual(code, 0, stderr);
    assert.match(stdout, /^400 of 400 lines/m);
  });
});

describe("the manual's samples", () => {
  const docs = fs.readdirSync(path.join(root, 'docs')).map((file) => `docs/${file}`);
  const pages = ['README.md', ...docs.filter((file) => file.endsWith('.md'))];
  let project;

  before(() => {
    project = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-docs-'));
    fs.mkdirSync(path.join(project, 'node_modules'));
    fs.symlinkSync(root, path.join(project, 'node_modules', 'actx'));
  });
  after(() => fs.rmSync(project, { recursive: true }));

  for (const page of pages) {
    const text = fs.readFileSync(path.join(root, page), 'utf8');

    // A `text` block right after a sample is what it prints.
    const samples = text.matchAll(/^```js\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
    for (const { 1: source, 2: output, index } of samples) {
      it(`${page}:${text.slice(0, index).split('\n').length} runs`, async () => {
        fs.writeFileSync(path.join(project, 'sample.js'), source);
        const { code, stdout, stderr } = await runNode(['sample.js'], { cwd: project });
        assert.strictEqual(code, 0, stderr);
        if (output !== undefined) assert.strictEqual(stdout, output);
      });
    }

    it(`${page} links to files that exist`, () => {
      const links = [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map((match) => match[1]);
      const exists = (link) => fs.existsSync(path.join(root, path.dirname(page), link));
      assert.deepStrictEqual(links.filter(exists), links);
    });
  }
});
