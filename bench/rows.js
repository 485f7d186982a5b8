'use strict';
// Each file in suites/ exports an array of rows:
//
//   name      what is measured
//   target    from targets.js, or any { text, isMet(medians) }; left out where there is none
//   subjects  default ['actx', 'builtin']; 'floor' is the same work with no context, and any other
//             name is a peer. Each runs in a process of its own.
//   flags     Node options for that process: an array, or a function of the subject
//   rounds    caps the number of processes per subject, for a slow row
//   samples   how many to take in each process, default 16
//
// and one of these, where `api` has the exports of both modules (the built-ins, except for actx):
//
//   prepare(api, subject)  returns loop(n), which does the operation n times, and may be async
//   sampler(api, subject)  returns a function that gives a figure in `unit`; both may be async
//   measure(api, subject)  gives one such figure, for what a process can do only once
//
// A suite is loaded in every subject's process, so it must not load actx or start anything itself.

const fs = require('node:fs');
const path = require('node:path');

const directory = path.join(__dirname, 'suites');

const suiteNames = () => fs.readdirSync(directory).map((file) => path.basename(file, '.js'));

function rowsOf(suite) {
  const defaults = {
    suite,
    unit: 'ns',
    subjects: ['actx', 'builtin'],
    flags: [],
    rounds: Infinity,
    samples: 16,
  };
  return require(path.join(directory, suite)).map((row) => ({ ...defaults, ...row }));
}

module.exports = { suiteNames, rowsOf };
