'use strict';
// Sets of Nodes, as the table of differences names them.

/** @typedef {import('../parity/differences').Mode} Mode */

/** @type {(where: string, applies: (mode: Mode) => boolean) => { where: string, applies: typeof applies }} */
const nodes = (where, applies) => ({ where, applies });

const majors = (...list) => nodes(list.join(', '), ({ major }) => list.includes(major));

module.exports = {
  nodes,
  majors,
  all: nodes('all', () => true),
  withFrames: nodes('with frames', (mode) => mode.builtinUsesFrames),
  withoutFrames: nodes('without frames', (mode) => !mode.builtinUsesFrames),
  majorsWithoutFrames: (...list) =>
    nodes(
      `${list.join(', ')} without frames`,
      (mode) => list.includes(mode.major) && !mode.builtinUsesFrames,
    ),
};
