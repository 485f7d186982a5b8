'use strict';
// What a command and its preload agree on.

module.exports = {
  /** The environment variable that holds the settings, as JSON. */
  SETTINGS: 'ACTX_COMMAND',
  /** @type {NodeJS.Signals[]} */
  ENDING_SIGNALS: ['SIGINT', 'SIGTERM', 'SIGHUP'],
};
