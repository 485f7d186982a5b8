'use strict';
// What Node and V8 charge for the events that actx needs, with callbacks that do nothing. Here the
// floor is that charge; no design that listens to those events can get under it.

const { chainOf, inRequest, spanRequests, timerBatches, WITH_FLOOR } = require('../workloads');

const nothing = () => {};

/** The same work as `prepare`, but with the floor listening through `listen`. */
const row = (name, listen, prepare) => ({
  name,
  subjects: WITH_FLOOR,
  prepare(api, subject) {
    if (subject === 'floor') listen();
    return prepare(api, subject);
  },
});

const emptyFeed = () => {
  const listener = { init: nothing, before: () => {}, after: () => {} };
  require('../../lib/store/feed').feed.listen('store', listener);
};

const emptyPromiseHooks = () => {
  const listener = { init: nothing, before: nothing, after: nothing, settled: nothing };
  require('node:v8').promiseHooks.createHook(listener);
};

module.exports = [
  row(
    'nextTick chain, empty feed',
    emptyFeed,
    inRequest(() => chainOf(process.nextTick)),
  ),
  row(
    'setImmediate chain, empty feed',
    emptyFeed,
    inRequest(() => chainOf(setImmediate)),
  ),
  row(
    'timers, empty feed',
    emptyFeed,
    inRequest(() => timerBatches),
  ),
  row(
    'new AsyncResource and runInAsyncScope, empty feed',
    emptyFeed,
    inRequest((_, api) => (n) => {
      for (let i = 0; i < n; i++) new api.AsyncResource('job').runInAsyncScope(nothing);
    }),
  ),
  row('request of 10 spans, empty promise hooks', emptyPromiseHooks, spanRequests),
];
