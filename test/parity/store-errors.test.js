'use strict';
// The store in the process's listeners of last resort, and after errors that unwind the stack.

const assert = require('node:assert');
const { inOneProcess, parity, parityOf } = require('../support/parity');
const { runProgram, runToExit } = require('../support/program');

/** Throws from each kind of callback in turn, under a store named after it. */
async function uncaughtIn({ AsyncLocalStorage, AsyncResource }, kinds) {
  const work = require('../fixtures/work');
  const storage = new AsyncLocalStorage();
  const seen = { listener: [], leaked: [] };
  const throwers = {
    ...work,
    'a resource': (fail) => setImmediate(AsyncResource.bind(fail)),
  };
  for (const kind of kinds) {
    await new Promise((resolve) => {
      process.once('uncaughtException', () => resolve(seen.listener.push(storage.getStore())));
      storage.run(kind, throwers[kind], () => {
        throw new Error(kind);
      });
    });
    await require('../fixtures/probes').nextTurn();
    if (storage.getStore() !== undefined) seen.leaked.push(kind);
  }
  return seen;
}

function rejectUnderMode({ AsyncLocalStorage }, events) {
  const storage = new AsyncLocalStorage();
  const print = (where) => require('node:fs').writeSync(1, `${where} ${storage.getStore()}\n`);
  for (const event of events) process.on(event, () => print(event));
  setImmediate(print, 'later');
  storage.run('request', () => Promise.reject(new Error('expected')));
}

const REJECTION = 'unhandledRejection';
const EXCEPTION = 'uncaughtException';

/** By mode and listener: the exit code, whether Node warns, and the listeners that are called. */
const MODES = {
  throw: {
    none: [1, false],
    [REJECTION]: [0, false, REJECTION],
    [EXCEPTION]: [0, false, EXCEPTION],
  },
  strict: { none: [1, false], [REJECTION]: [1, false], both: [0, false, EXCEPTION, REJECTION] },
  warn: { none: [0, true], [REJECTION]: [0, true, REJECTION] },
  'warn-with-error-code': { none: [1, true], [REJECTION]: [0, false, REJECTION] },
  none: { none: [0, false], both: [0, false, REJECTION] },
};

describe('unhandled rejections', () => {
  for (const [mode, cases] of Object.entries(MODES)) {
    for (const [listener, [code, warns, ...called]] of Object.entries(cases)) {
      const events = { none: [], both: [REJECTION, EXCEPTION] }[listener] ?? [listener];
      const survives = code === 0 || warns;
      parityOf(
        `--unhandled-rejections=${mode}, listening to ${listener}`,
        async (subject) => {
          const flags = [`--unhandled-rejections=${mode}`];
          const ended = await runToExit(rejectUnderMode, { subject, flags, args: [events] });
          return {
            code: ended.code,
            warns: ended.stderr.includes('UnhandledPromiseRejectionWarning'),
            lines: ended.lines,
          };
        },
        {
          code,
          warns,
          lines: [
            ...called.map((event) => `${event} request`),
            ...(survives ? ['later undefined'] : []),
          ],
        },
      );
    }
  }

  inOneProcess((parity) => {
    parity(
      'the listener sees the store of each rejection',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const ways = {
          direct: () => Promise.reject(),
          afterAwait: async () => {
            throw await 0;
          },
          chained: () => Promise.reject().then().then(),
          fromTimer: () => new Promise((_, reject) => setTimeout(reject, 1)),
          thenable: () => Promise.resolve({ then: (_, reject) => reject() }),
          vm: () => require('node:vm').runInNewContext('Promise.reject()'),
        };
        const promises = Object.entries(ways).map(([name, way]) => storage.run(name, way));
        promises.splice(1, 0, Promise.reject());
        const seen = [];
        await new Promise((resolve) => {
          let left = promises.length;
          process.on('unhandledRejection', (_, promise) => {
            seen[promises.indexOf(promise)] = storage.getStore();
            storage.enterWith('listener');
            if (--left === 0) resolve();
          });
        });
        process.removeAllListeners('unhandledRejection');
        return [...seen, storage.getStore()];
      },
      ['direct', undefined, 'afterAwait', 'chained', 'fromTimer', 'thenable', 'vm', undefined],
    );

    parity(
      'the listener sees the store of the code that rejected',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        storage.run(
          'creator',
          () =>
            new Promise((_, reject) =>
              setImmediate(() => {
                storage.run('rejecter', reject);
                storage.run('bystander', () => {});
              }),
            ),
        );
        return new Promise((resolve) =>
          process.once('unhandledRejection', () => resolve(storage.getStore())),
        );
      },
      'rejecter',
    );

    parity(
      "work that the listener starts has the rejection's store",
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const read = () => storage.getStore();
        storage.run('request', () => Promise.reject());
        return new Promise((resolve) =>
          process.once('unhandledRejection', () => {
            resolve(
              Promise.all([
                Promise.resolve().then(read),
                new Promise((r) => setImmediate(() => r(read()))),
              ]),
            );
          }),
        );
      },
      ['request', 'request'],
    );

    parity(
      'a late handler is still reported',
      async ({ AsyncLocalStorage }) => {
        const { once } = require('node:events');
        const promise = new AsyncLocalStorage().run('request', () => Promise.reject());
        await once(process, 'unhandledRejection');
        setImmediate(() => promise.catch(() => {}));
        return (await once(process, 'rejectionHandled'))[0] === promise;
      },
      true,
    );

    parity(
      "looking at a rejected promise leaves the looker's store alone",
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const promise = storage.run('victim', () => Promise.reject(1));
        promise.catch(() => {});
        return storage.run('looker', () => {
          require('node:util').inspect(promise, { showHidden: true, getters: true });
          Reflect.ownKeys(promise).forEach((key) => promise[key]);
          return storage.getStore();
        });
      },
      'looker',
    );
  });
});

describe('uncaught exceptions', () => {
  inOneProcess((parity) => {
    const groups = {
      'timers and ticks': ['setTimeout()', 'setImmediate()', 'process.nextTick()'],
      'a microtask': ['queueMicrotask()'],
      'native callbacks': ['fs.stat()', 'crypto.pbkdf2()', 'zlib.gzip()', 'dns.lookup()'],
      'a resource': ['a resource'],
    };
    for (const [name, kinds] of Object.entries(groups)) {
      parity(
        `the listener sees the store of ${name}`,
        uncaughtIn,
        { listener: kinds, leaked: [] },
        { args: [kinds] },
      );
    }

    parity(
      'a throw leaves no store behind for the callbacks queued after it',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const seen = [];
        const enter = () => storage.enterWith('listener');
        process.on('uncaughtException', enter);
        for (const schedule of [setTimeout, setImmediate, process.nextTick, queueMicrotask]) {
          await new Promise((resolve) => {
            storage.run('thrower', schedule, () => {
              storage.enterWith('entered');
              throw new Error('expected');
            });
            schedule(() => resolve(seen.push(storage.getStore())));
          });
        }
        process.off('uncaughtException', enter);
        return seen;
      },
      [undefined, undefined, undefined, undefined],
    );
  });

  parityOf(
    "the monitor and 'exit' see the store of a fatal exception",
    async (subject) => {
      const { code, lines } = await runToExit(
        ({ AsyncLocalStorage }) => {
          const storage = new AsyncLocalStorage();
          const print = () => require('node:fs').writeSync(1, `${storage.getStore()}\n`);
          process.on('uncaughtExceptionMonitor', print).on('exit', print);
          storage.run('request', setTimeout, () => JSON.parse('{'));
        },
        { subject },
      );
      return { code, lines };
    },
    { code: 1, lines: ['request', 'request'] },
  );
});

describe('a stack overflow', () => {
  function overflow({ AsyncLocalStorage, createHook }, withHook) {
    const storage = new AsyncLocalStorage();
    if (withHook) createHook({ init() {}, destroy() {}, promiseResolve() {} }).enable();
    const recursions = {
      promises: () => recursions.promises(Promise.resolve().then()),
      runs: (depth = 0) => storage.run(depth, recursions.runs, depth + 1),
      async: () => recursions.async((async () => await 0)().catch(() => {})),
    };
    return storage.run('request', async () => {
      const seen = Object.values(recursions).map((recurse) => {
        try {
          return recurse();
        } catch (error) {
          return `${error.name} ${storage.getStore()}`;
        }
      });
      await require('../fixtures/probes').nextTurn();
      return [...seen, storage.getStore()];
    });
  }
  const expected = [...Array(3).fill('RangeError request'), 'request'];
  parity('can be caught, and leaves the store right', overflow, expected, { args: [false] });
  parity('can be caught with a hook enabled', overflow, expected, { args: [true] });

  /** Tries each call from each of the last 400 frames, so that it fails at every point in turn. */
  function overflowInside(api, withHook) {
    const [storage, other] = [new api.AsyncLocalStorage(), new api.AsyncLocalStorage()];
    const idle = () => {};
    if (withHook) api.createHook({ init: idle, before: idle, after: idle, destroy: idle }).enable();
    const seen = new Set();
    const note = () => seen.add(`${storage.getStore()} ${other.getStore()}`);
    // No bound function: Node's runInAsyncScope() cannot itself survive a full stack.
    const calls = [
      () => storage.run('a', () => other.run('b', () => storage.run('c', idle))),
      () => storage.run('a', () => Promise.resolve()),
      () => process.nextTick(note),
      () => storage.run('a', () => storage.enterWith('b')),
    ];
    function descend(call) {
      let height = 0;
      try {
        height = descend(call) + 1;
        if (height < 400) call();
      } catch {
        // The stack is full.
      }
      return height;
    }
    // Compiling takes far more stack than running, so each call is made once beforehand.
    for (const call of calls)
      storage.run('request', setImmediate, () => note(call(), descend(call)));
    return seen;
  }
  for (const withHook of [false, true]) {
    const title = `at any point of a call leaves the store right${withHook ? ', with a hook' : ''}`;
    parity(title, overflowInside, new Set(['request undefined']), { args: [withHook] });
  }

  /**
   * Code that V8 deoptimizes needs more stack to leave a run() than it did to enter it. That cannot
   * be timed, so here a call that actx makes to Node fails once the callback has ended.
   */
  function overflowWhileLeaving({ executionAsyncId }, isLabelled) {
    let isFull = false;
    require('node:async_hooks').executionAsyncId = () => {
      if (isFull) throw new RangeError();
      return executionAsyncId();
    };
    const { AsyncLocalStorage, AsyncResource, createTracker, labelRequests } = require('actx');
    const storage = new AsyncLocalStorage();
    if (isLabelled) {
      labelRequests(storage, (store) => store);
      createTracker({ only: 'handles' }).start();
    }
    const lastSteps = [
      () => {},
      () => new AsyncResource('nested').runInAsyncScope(() => storage.getStore()),
      () => storage.enterWith('entered'),
    ];
    const storeAfter = (lastStep) => {
      try {
        storage.run('inner', () => {
          lastStep();
          isFull = true;
        });
      } catch (error) {
        assert.ok(error instanceof RangeError);
      }
      isFull = false;
      return storage.getStore();
    };
    return new Set(lastSteps.map((lastStep) => storage.run('request', storeAfter, lastStep)));
  }
  for (const isLabelled of [false, true]) {
    it(`lets no store out of a run() that is ending${isLabelled ? ', with labels' : ''}`, async () => {
      const seen = await runProgram(overflowWhileLeaving, {
        subject: 'builtin',
        args: [isLabelled],
      });
      assert.deepStrictEqual(seen, new Set(['request']));
    });
  }

  it("in the process's first uses of a storage leaves it working", async () => {
    const seen = await runProgram(({ AsyncLocalStorage }) => {
      function atLeastRoom(call) {
        try {
          return atLeastRoom(call);
        } catch {
          return call();
        }
      }
      const storage = atLeastRoom(() => new AsyncLocalStorage());
      atLeastRoom(() => storage.run('first', Boolean));
      atLeastRoom(() => storage.run('first', () => storage.enterWith('entered')));
      const seen = [];
      const timer = storage.run('request', setInterval, () => {
        if (seen.push(storage.getStore()) === 2) clearInterval(timer);
        storage.enterWith('entered');
      });
      return seen;
    });
    assert.deepStrictEqual(seen, ['request', 'request']);
  });
});
