'use strict';

function quantile(values, fraction) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

const median = (values) => quantile(values, 0.5);

/** The mean of the middle half. Unlike a median, it does not jump when samples form two clusters. */
function midmean(values) {
  const quarter = Math.floor(values.length / 4);
  const middle = values.toSorted((a, b) => a - b).slice(quarter, values.length - quarter);
  return middle.reduce((sum, value) => sum + value) / middle.length;
}

/** Half the interquartile range, as a fraction of the median. */
const spread = (values) =>
  Math.abs((quantile(values, 0.75) - quantile(values, 0.25)) / 2 / median(values)) || 0;

module.exports = { quantile, median, midmean, spread };
