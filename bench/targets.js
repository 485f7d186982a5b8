'use strict';
// What a row aims for. Every figure is a cost, so less is better; "tax" is the cost over the floor.

const faster = (times) => ({
  text: `${times}x`,
  isMet: ({ actx, builtin }) => builtin / actx >= times,
});

// Two runs of the same code differ by about this much.
const NOISE = 1.05;
const noWorse = { text: 'no worse', isMet: ({ actx, builtin }) => actx <= builtin * NOISE };

const withinOfBuiltin = (percent) => ({
  text: `within ${percent}% of the built-in`,
  isMet: ({ actx, builtin }) => actx <= builtin * (1 + percent / 100),
});

const withinOfFloor = (percent) => ({
  text: `within ${percent}% of the floor`,
  isMet: ({ actx, floor }) => actx <= floor * (1 + percent / 100),
});

const taxAtMost = (numerator, denominator) => ({
  text: `${numerator}/${denominator} of the tax`,
  isMet: ({ actx, builtin, floor }) =>
    (actx - floor) * denominator <= (builtin - floor) * numerator,
});

/** Chooses by the running Node: `byMajor({ 20: a, 24: b })` is `a` on 20 and 22, then `b`. */
function byMajor(targets) {
  const major = parseInt(process.versions.node);
  return targets[Object.keys(targets).findLast((from) => from <= major)];
}

module.exports = { faster, noWorse, withinOfBuiltin, withinOfFloor, taxAtMost, byMajor };
