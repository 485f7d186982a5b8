'use strict';

const { existsSync } = require('node:fs');
const { builtPath, ownFolder, prebuiltPath } = require('./binary');

function load() {
  const file = existsSync(builtPath) ? builtPath : prebuiltPath;
  try {
    return require(file);
  } catch (error) {
    throw require('./binary-error').explainLoadFailure(file, /** @type {any} */ (error));
  }
}

/** @type {Record<string, any>} Each area gives its own part a type. */
const native = load();
native.origin.setOwnFolder(ownFolder);

module.exports = native;
