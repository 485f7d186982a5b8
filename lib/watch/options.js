'use strict';

const { checkFunction, checkObject, checkRange, invalidType, invalidValue } = require('../errors');

const DAY = 24 * 60 * 60 * 1000;
const DEFAULT_THRESHOLD = 100;
const DEFAULT_SAMPLE_PERIOD = 5;

/** @param {unknown} sample */
function samplePeriodOf(sample) {
  if (typeof sample === 'boolean') return sample ? DEFAULT_SAMPLE_PERIOD : 0;
  if (typeof sample !== 'number') throw invalidType('sample', 'a boolean or a number', sample);
  checkRange(sample, 'sample', 1, DAY);
  return sample;
}

/** @param {unknown} output */
function checkOutput(output) {
  if (typeof output === 'number') {
    checkRange(output, 'output', 0, 2 ** 31 - 1);
    if (!Number.isInteger(output)) throw invalidValue('output', 'must be an integer', output);
  } else if (typeof output !== 'string' && !(output instanceof URL)) {
    throw invalidType('output', 'a file descriptor or a path', output);
  }
}

/**
 * Checks the options, and fills in their defaults. A period of 0 means never.
 * @param {import('../../types/watch').WatchOptions} options
 */
function readOptions(options) {
  checkObject(options, 'options');
  const {
    threshold = DEFAULT_THRESHOLD,
    onBlock,
    sample = false,
    output,
    outputInterval,
  } = options;
  checkRange(threshold, 'threshold', 1, DAY);
  if (onBlock !== undefined) checkFunction(onBlock, 'onBlock');
  if (output !== undefined) checkOutput(output);
  if (outputInterval !== undefined) {
    checkRange(outputInterval, 'outputInterval', 1, DAY);
    if (output === undefined)
      throw invalidValue('outputInterval', 'needs "output"', outputInterval);
  }
  const samplePeriod = samplePeriodOf(sample);
  return { threshold, onBlock, samplePeriod, output, outputPeriod: outputInterval ?? 0 };
}

module.exports = { readOptions };
