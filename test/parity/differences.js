'use strict';
// Where a Node's built-in modules lack a feature or contradict Node 26's documentation.
//
//   what     the built-in's behaviour, in a sentence
//   where    the Nodes that have it, for readers
//   applies  the same, as a function of { major, builtinUsesFrames }
//   tests    the titles of the parity tests that show it

module.exports = [];
