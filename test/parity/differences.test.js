'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const { page, updatedPage } = require('../../scripts/differences');
const { runProgram } = require('../support/program');
const differences = require('./differences');

/** Loads the suite without running it. */
function declaredTitles(_, folder) {
  const idle = () => {};
  Object.assign(globalThis, { describe: (_title, define) => define(), it: idle });
  Object.assign(globalThis, { before: idle, after: idle, beforeEach: idle, afterEach: idle });
  for (const file of require('node:fs').readdirSync(folder, { recursive: true })) {
    if (file.endsWith('.test.js')) require(`${folder}/${file}`);
  }
  return require('../support/parity').titles;
}

describe('the table of differences', () => {
  it('has a test for each entry, and names no test that is gone', async () => {
    const titles = await runProgram(declaredTitles, { args: [__dirname] });
    for (const { what, tests } of differences) {
      assert.notDeepStrictEqual(tests, {}, what);
      assert.deepStrictEqual(
        Object.keys(tests).filter((title) => !titles.has(title)),
        [],
      );
    }
  });

  it('is the one in docs/migrating.md (`node scripts/differences.js` rewrites that)', () => {
    assert.strictEqual(fs.readFileSync(page, 'utf8'), updatedPage());
  });
});
