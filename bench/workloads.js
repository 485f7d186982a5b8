'use strict';
// What several suites have in common.

const WITH_FLOOR = ['actx', 'builtin', 'floor'];

const sameStore = { id: 0 };

/** Makes the same calls as a storage, and keeps nothing. */
const noStorage = {
  run: (_store, callback, ...args) => callback(...args),
  getStore: () => sameStore,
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

/** Sets timers 20,000 at a time. One at a time would measure the millisecond that it waits. */
async function timerBatches(n) {
  const one = () => 1;
  for (let left = n; left > 0; left -= 20000) {
    for (let i = Math.min(left, 20000); i > 1; i--) setTimeout(one);
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** A `prepare` for requests of ten spans, nested two deep. */
function spanRequests(api, subject) {
  const storage = storageFor(api, subject);
  const step = async () => storage.getStore();
  async function work() {
    await step();
    await step();
    await step();
  }
  const span = (fn) => storage.run({ parent: storage.getStore() }, fn);
  async function outerSpan() {
    await work();
    await span(work);
  }
  async function handle() {
    for (let i = 0; i < 5; i++) await span(outerSpan);
  }
  return async (n) => {
    for (let id = 0; id < n; id++) await storage.run({ id }, handle);
  };
}

module.exports = { WITH_FLOOR, storageFor, inRequest, chainOf, timerBatches, spanRequests };
