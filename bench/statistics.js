'use strict';

function quantile(values, fraction) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

const median = (values) => quantile(values, 0.5);

/** Half the interquartile range, as a fraction of the median. */
const spread = (values) =>
  Math.abs((quantile(values, 0.75) - quantile(values, 0.25)) / 2 / median(values)) || 0;

module.exports = { quantile, median, spread };
