'use strict';
// Rewrites the table in docs/migrating.md from the parity suite's own.

const fs = require('node:fs');
const path = require('node:path');
const differences = require('../test/parity/differences');

const page = path.join(__dirname, '..', 'docs', 'migrating.md');
const SECTION = /(<!-- differences: .*-->\n)[^]*(<!-- end of differences -->)/;

function table() {
  const rows = differences.map(({ what, where, actxToo }) => [
    what.replaceAll('|', '\\|'),
    where,
    actxToo?.where ?? 'no',
  ]);
  const header = [['The built-in', 'On', 'actx too'], Array(3).fill('---')];
  return [...header, ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

/** The page as it should be. */
function updatedPage() {
  const text = fs.readFileSync(page, 'utf8');
  if (!SECTION.test(text)) throw new Error(`${page} has lost the comments around its table`);
  return text.replace(SECTION, (_, start, end) => `${start}\n${table()}\n${end}`);
}

if (require.main === module) fs.writeFileSync(page, updatedPage());

module.exports = { page, updatedPage };
