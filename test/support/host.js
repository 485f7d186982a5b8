'use strict';
// The child's side of runProgram().

const fs = require('node:fs');
const v8 = require('node:v8');

const [subject, source, args] = process.argv.slice(2);
const api =
  subject === 'actx'
    ? require('actx')
    : { ...require('node:async_hooks'), ...require('node:diagnostics_channel') };

function writeResult(result) {
  let text = Buffer.from(`\0result:${v8.serialize(result).toString('base64')}\n`);
  while (text.length > 0) {
    try {
      text = text.subarray(fs.writeSync(1, text));
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
  }
}

const reportAtExit = (result) => process.on('exit', () => writeResult(result));
const body = new Function('require', 'assert', `'use strict'; return ${source}`);
const result = body(require, require('node:assert'))(api, ...JSON.parse(args));
// A body that makes no promise gets none from here, since hooks would hear of it.
if (result instanceof Promise) result.then(reportAtExit);
else reportAtExit(result);
