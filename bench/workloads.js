'use strict';
// What several suites have in common.

const WITH_FLOOR = ['actx', 'builtin', 'floor'];

/** Makes the same calls as a storage, and keeps nothing. */
const noStorage = {
  run: (_store, callback, ...args) => callback(...args),
  getStore() {},
};

const storageFor = (api, subject) =>
  subject === 'floor' ? noStorage : new api.AsyncLocalStorage();

/** A `prepare` whose loop runs inside one entered storage. */
const inRequest = (makeLoop) => (api, subject) => {
  const storage = storageFor(api, subject);
  const loop = makeLoop(storage, api);
  return (n) => storage.run({ id: 1 }, loop, n);
};

/** A loop in which each step schedules the next. */
const chainOf = (schedule) => (n) =>
  new Promise((resolve) => {
    const step = () => (n-- > 0 ? schedule(step) : resolve());
    step();
  });

module.exports = { WITH_FLOOR, storageFor, inRequest, chainOf };
