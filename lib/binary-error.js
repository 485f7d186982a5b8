'use strict';
// Words the one error for a binary that is missing or does not fit.

const fs = require('node:fs');
const path = require('node:path');
const { root, builtPath, prebuiltPath } = require('./binary');
const { withCode } = require('./errors');

/** @type {Record<string, number>} */
const MAJOR_OF_ABI = { 115: 20, 127: 22, 137: 24, 147: 26 };

/** @param {string} file relative to the package */
function describeBinary(file) {
  const abi = /actx-(\d+)\.node$/.exec(file)?.[1];
  if (abi === undefined) return [];
  const node = abi in MAJOR_OF_ABI ? `Node ${MAJOR_OF_ABI[abi]}` : `ABI ${abi}`;
  return path.dirname(file) === '.' ? node : `${node} on ${path.dirname(file)}`;
}

function whyMissing() {
  const others = [path.dirname(builtPath), path.join(prebuiltPath, '..', '..')]
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    .flatMap(describeBinary);
  if (others.length > 0) return `It has binaries only for ${others.join(', ')}.`;
  return 'It has not been compiled. npm 12 and --ignore-scripts skip the install script that does so.';
}

/**
 * @param {string} file
 * @param {Error & { code?: string }} error what loading it threw
 */
function explainLoadFailure(file, error) {
  const isMissing = !fs.existsSync(file);
  // Compiling cures nothing else, such as --no-addons or a lack of memory.
  if (!isMissing && error.code !== 'ERR_DLOPEN_FAILED') return error;
  const cause = isMissing
    ? whyMissing()
    : `${file} is damaged, or was built for another Node or system: ${error.message.replace(/\s+/g, ' ')}`;
  const script = path.join(root, 'scripts', 'build.js');
  const message = [
    `actx has no working binary for Node ${process.version} on ${process.platform}-${process.arch}.`,
    cause,
    'To compile one, with a C++ compiler, make and Python installed, run:',
    `  "${process.execPath}" "${script}" --force`,
  ].join('\n');
  return withCode(new Error(message), 'ERR_ACTX_BINARY');
}

module.exports = { explainLoadFailure };
