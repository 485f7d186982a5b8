'use strict';
// actx.h's calls, made from JavaScript through the example addon. Node has nothing to compare.

const { inRequest, chainOf } = require('../workloads');

const one = () => 1;

const row = (name, makeLoop) => ({
  name,
  subjects: ['actx'],
  prepare: inRequest((storage) => {
    require('../../examples/addon/build');
    return makeLoop(require('../../examples/addon'), storage);
  }),
});

const repeat = (call) => (addon, storage) => (n) => {
  addon.remember();
  for (let i = 0; i < n; i++) call(addon, storage);
};

module.exports = [
  row(
    'get_store',
    repeat((addon, storage) => addon.read(storage)),
  ),
  row(
    'run',
    repeat((addon, storage) => addon.run(storage, 1, one)),
  ),
  row(
    'capture and release',
    repeat((addon) => addon.remember()),
  ),
  row(
    'run_in',
    repeat((addon) => addon.recall(one)),
  ),
  row('queue_work chain', (addon) => chainOf((next) => addon.count(0, next))),
];
