'use strict';
// node reports.js FOLDER: shows what the sanitizers wrote there, and fails if there is any error, or
// a leak of what the addon allocated. Node and the other programs that tests start leak at exit.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const FRAME_IN_ADDON = /\((\S*actx-[^/]*\.node)\+(0x[\da-f]+)\)/g;
const LEAK = /^(Direct|Indirect) leak of/;

const withSourceLines = (text) =>
  text.replace(FRAME_IN_ADDON, (frame, file, offset) =>
    fs.existsSync(file)
      ? execFileSync('addr2line', ['-fpse', file, offset]).toString().trim()
      : frame,
  );

/** @param {string} report */
function faultsIn(report) {
  if (/ERROR: AddressSanitizer|runtime error:|CHECK failed/.test(report)) return [report];
  return report.split('\n\n').filter((part) => LEAK.test(part) && part.match(FRAME_IN_ADDON));
}

const folder = process.argv[2];
const reports = fs
  .readdirSync(folder)
  .map((file) => fs.readFileSync(path.join(folder, file), 'utf8'));
const faults = [...new Set(reports.flatMap(faultsIn))];
for (const fault of faults.slice(0, 10)) console.log(`${withSourceLines(fault)}\n`);
console.log(`${faults.length === 0 ? 'ok    ' : 'FAILED'} ${faults.length} sanitizer findings`);
if (faults.length > 0) process.exitCode = 1;
