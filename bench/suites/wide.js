'use strict';
// The store on inputs that it was not tuned to. The aim is to lose nowhere.

const { noWorse } = require('../targets');
const { inRequest } = require('../workloads');

const one = () => 1;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Runs `makeLoop(storages)` with all of them entered, in order. */
const among = (count, makeLoop) => (api) => {
  const storages = times(count, () => new api.AsyncLocalStorage());
  for (const storage of storages) storage.enterWith(1);
  return makeLoop(storages);
};

const reading = (storage) => (n) => {
  let sum = 0;
  for (let i = 0; i < n; i++) sum ^= storage.getStore();
  return sum;
};

const running = (storage) => (n) => {
  for (let i = 0; i < n; i++) storage.run(i + 2, one);
};

const awaiting = () => async (n) => {
  for (let i = 0; i < n; i++) await i;
};

const manyStorages = [8, 100, 1000].flatMap((count) => [
  { name: `read outermost of ${count}`, prepare: among(count, (all) => reading(all[0])) },
  { name: `read innermost of ${count}`, prepare: among(count, (all) => reading(all.at(-1))) },
  { name: `run innermost of ${count}`, prepare: among(count, (all) => running(all.at(-1))) },
  { name: `await among ${count}`, prepare: among(count, awaiting) },
]);

const nesting = [10, 1000].map((depth) => ({
  name: `nest one storage ${depth} deep, per level`,
  prepare(api) {
    const storage = new api.AsyncLocalStorage();
    const descend = (left) => (left === 0 ? 0 : storage.run(left, descend, left - 1));
    return (n) => {
      for (let left = n; left > 0; left -= depth) descend(Math.min(left, depth));
    };
  },
}));

function runAndRead(api) {
  const storage = new api.AsyncLocalStorage();
  const read = () => storage.getStore().id;
  return (n) => {
    for (let id = 0; id < n; id++) storage.run({ id }, read);
  };
}

const rows = [
  ...manyStorages,
  ...nesting,
  {
    name: '16 callbacks and subclasses at one call site',
    prepare(api) {
      const storages = times(16, () => new (class extends api.AsyncLocalStorage {})());
      const callbacks = times(
        16,
        (i) => new Function('storage', `return storage.getStore() ^ ${i}`),
      );
      return (n) => {
        for (let i = 0; i < n; i++)
          storages[i & 15].run(i, callbacks[(i >> 4) & 15], storages[i & 15]);
      };
    },
  },
  {
    name: 'run with 4 arguments',
    prepare(api) {
      const storage = new api.AsyncLocalStorage();
      const add = (a, b, c, d) => storage.getStore().id + a + b + c + d;
      return (n) => {
        for (let id = 0; id < n; id++) storage.run({ id }, add, id, 1, 2, 3);
      };
    },
  },
  { name: 'run and read, --jitless', flags: ['--jitless'], prepare: runAndRead },
  {
    name: 'run and read, first 1,000 calls',
    // Reading the class loads its files, which the start-up rows count.
    measure({ AsyncLocalStorage }) {
      const start = process.hrtime.bigint();
      runAndRead({ AsyncLocalStorage })(1000);
      return Number(process.hrtime.bigint() - start) / 1000;
    },
  },
  {
    name: 'new storage, run, disable',
    prepare: (api) => (n) => {
      for (let i = 0; i < n; i++) {
        const storage = new api.AsyncLocalStorage();
        storage.run(i, one);
        storage.disable();
      }
    },
  },
  {
    name: "run inside a built-in storage's run",
    prepare(api) {
      const other = new (require('../../lib/builtin').asyncHooks.AsyncLocalStorage)();
      const loop = runAndRead(api);
      return (n) => other.run(1, loop, n);
    },
  },
  {
    name: 'exit',
    prepare: inRequest((storage) => (n) => {
      for (let i = 0; i < n; i++) storage.exit(one);
    }),
  },
  {
    name: 'enterWith and read',
    prepare: inRequest((storage) => (n) => {
      for (let id = 0; id < n; id++) {
        storage.enterWith({ id });
        storage.getStore();
      }
    }),
  },
  {
    name: 'withScope (or enterWith twice)',
    prepare: inRequest((storage) => (n) => {
      for (let i = 0; i < n; i++) {
        if (storage.withScope) {
          storage.withScope(i).dispose();
        } else {
          const outer = storage.getStore();
          storage.enterWith(i);
          storage.enterWith(outer);
        }
      }
    }),
  },
  {
    name: 'new AsyncResource and runInAsyncScope',
    prepare: inRequest((storage, api) => (n) => {
      const read = () => storage.getStore();
      for (let i = 0; i < n; i++) new api.AsyncResource('job').runInAsyncScope(read);
    }),
  },
  {
    name: 'call a bound function',
    prepare: inRequest((storage, api) => {
      const bound = storage.run(
        { id: 2 },
        api.AsyncResource.bind,
        (a) => storage.getStore().id ^ a,
      );
      return (n) => {
        for (let i = 0; i < n; i++) bound(i);
      };
    }),
  },
];

module.exports = rows.map((row) => ({ target: noWorse, ...row }));
