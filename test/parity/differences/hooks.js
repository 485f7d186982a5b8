'use strict';

const { majors } = require('../../support/nodes');

module.exports = [
  {
    what: '`createHook()` ignores `trackPromises`.',
    ...majors(20, 22),
    tests: {
      'trackPromises is a boolean that promiseResolve needs': Array(4).fill('no error'),
      'a hook that does not track promises hears of none, beside one that does': [true, true],
      'alone, a hook that does not track promises leaves them without ids': {
        types: ['PROMISE', 'TickObject'],
        hasId: true,
      },
    },
  },
];
