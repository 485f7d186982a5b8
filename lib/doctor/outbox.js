'use strict';
// Sends findings to the doctor, and publishes them in the program.

const { channel } = require('../diagnostics_channel');
const { toFinding } = require('./finding');
const { send } = require('./link');

const channels = {
  lost: channel('actx.lost'),
  crossed: channel('actx.crossed'),
  held: channel('actx.held'),
};

/** @param {import('./finding').Finding} finding */
function publish(finding) {
  channels[/** @type {keyof channels} */ (finding.kind)].publish(finding);
}

let isPublishing = false;

/** @param {import('./finding').Evidence} evidence */
function report(evidence) {
  // A subscriber that logs would read the same wrong store.
  if (isPublishing) return;
  const finding = toFinding(evidence);
  send('finding', { finding });
  isPublishing = true;
  try {
    publish(finding);
  } finally {
    isPublishing = false;
  }
}

module.exports = { publish, report };
