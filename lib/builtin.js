'use strict';
// Node's own exports, as they were before `actx/register` could replace them.

const { shared } = require('./shared');

module.exports = shared('builtin.1', () => ({
  // On 24+, reading AsyncLocalStorage is also what makes Node's timers carry the slot.
  asyncHooks: { ...require('node:async_hooks') },
  diagnosticsChannel: { ...require('node:diagnostics_channel') },
}));
