'use strict';

const primes = require(`./binaries/primes-${process.versions.modules}.node`);

primes.connect(require('actx'));

module.exports = primes;
