'use strict';

const { existsSync } = require('node:fs');
const { builtPath, prebuiltPath } = require('./binary');

/** @type {Record<string, any>} Each area gives its own part a type. */
module.exports = require(existsSync(builtPath) ? builtPath : prebuiltPath);
