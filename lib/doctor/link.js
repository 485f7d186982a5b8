'use strict';
// The line from the program to the command that runs it. Each message is a line of JSON, written at
// once, so that nothing is lost if the program is killed.

const fs = require('node:fs');

const DESCRIPTOR = 3;

/** @type {(event: string, fields?: object) => void} */
function send(event, fields) {
  try {
    fs.writeFileSync(DESCRIPTOR, `${JSON.stringify({ event, ...fields })}\n`);
  } catch {
    // The command has gone, and the program need not.
  }
}

module.exports = { DESCRIPTOR, send };
