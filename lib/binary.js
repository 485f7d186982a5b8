'use strict';
// Where actx's files lie. The binary calls V8, so each Node major has its own.

const path = require('node:path');

const root = path.join(__dirname, '..');
const file = `actx-${process.versions.modules}.node`;

module.exports = {
  root,
  ownFolder: __dirname + path.sep,
  builtPath: path.join(root, 'binaries', file),
  prebuiltPath: path.join(root, 'prebuilds', `${process.platform}-${process.arch}`, file),
};
