'use strict';
// Where a Node's built-in modules lack a feature or contradict Node 26's documentation. Each file
// beside this one lists one area's differences, and docs/migrating.md shows them all.

/**
 * @typedef {{ major: number, builtinUsesFrames: boolean }} Mode
 *
 * @typedef {object} Difference
 * @property {string} what the built-in's behaviour, in a sentence of Markdown
 * @property {string} where the Nodes that have it, for readers
 * @property {(mode: Mode) => boolean} applies the same, for the harness
 * @property {{ where: string, applies: (mode: Mode) => boolean }} [actxToo] where actx does the
 *   same, because the cause lies in Node's core or in V8
 * @property {Record<string, unknown>} tests by title, what the built-in gives in each parity test
 *   that shows it: a value, a RegExp for the error that stops the test, or a function
 *   `(expected, mode)` that returns either. The functions of several differences are chained.
 */

/** @type {Difference[]} */
module.exports = [...require('./store'), ...require('./hooks'), ...require('./channel')];
