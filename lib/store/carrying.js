'use strict';

module.exports = require('./slot');
