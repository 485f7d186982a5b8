'use strict';

const assert = require('node:assert');
const { inOneProcess, parity, parityOf } = require('../support/parity');
const { runProgram, runToExit } = require('../support/program');

const EVENTS = ['init', 'before', 'after', 'destroy', 'promiseResolve'];

describe('createHook()', () => {
  inOneProcess((parity) => {
    parity(
      'refuses callbacks that are not functions',
      ({ createHook }, events) => {
        const { errorOf } = require('../fixtures/probes');
        const errors = events.flatMap((event) =>
          [null, 1, {}].map((value) => errorOf(() => createHook({ [event]: value }))),
        );
        return [...new Set(errors), errorOf(createHook).split(' ')[0]];
      },
      ['TypeError ERR_ASYNC_CALLBACK', 'TypeError'],
      { args: [EVENTS] },
    );

    parity(
      'takes inherited callbacks, and calls them on the hook',
      ({ createHook, AsyncResource }) => {
        const seen = [];
        class Base {
          init(...args) {
            seen.push(this === hook, args.length);
          }
        }
        const hook = createHook(new (class extends Base {})());
        new AsyncResource('BeforeEnabling');
        seen.push(hook.enable() === hook);
        new AsyncResource('Task');
        return [...seen, hook.disable() === hook];
      },
      [true, true, 4, true],
    );

    parity(
      "asyncWrapProviders is Node's frozen table",
      ({ asyncWrapProviders: providers }) => {
        assert.deepStrictEqual(providers, require('node:async_hooks').asyncWrapProviders);
        return [Object.isFrozen(providers), Object.getPrototypeOf(providers), providers.NONE];
      },
      [true, null, 0],
    );

    parity(
      'ids are unique positive safe integers',
      async ({ createHook }) => {
        const ids = [];
        const hook = createHook({ init: (id) => ids.push(id) }).enable();
        for (let i = 0; i < 200; i++) await new Promise(process.nextTick);
        hook.disable();
        return [
          ids.length >= 600,
          new Set(ids).size === ids.length,
          ids.every((id) => Number.isSafeInteger(id) && id > 0),
        ];
      },
      [true, true, true],
    );

    parity(
      "a promise's id can be a resource's trigger",
      async (api) => {
        const hook = api.createHook({ init() {} }).enable();
        await 0;
        const triggerAsyncId = api.executionAsyncId();
        const resource = new api.AsyncResource('Task', { triggerAsyncId });
        const inside = resource.runInAsyncScope(api.triggerAsyncId);
        hook.disable();
        return triggerAsyncId > 0 && inside === triggerAsyncId;
      },
      true,
    );

    parity(
      'executionAsyncResource() can carry a value from init to callback',
      async (api) => {
        const key = Symbol('value');
        const init = (_id, _type, _trigger, resource) =>
          (resource[key] = api.executionAsyncResource()[key]);
        const hook = api.createHook({ init }).enable();
        const request = (value) =>
          new Promise((resolve) =>
            setImmediate(async () => {
              api.executionAsyncResource()[key] = value;
              await require('node:fs/promises').stat('.');
              setTimeout(() => resolve(api.executionAsyncResource()[key]));
            }),
          );
        const values = await Promise.all(['a', 'b'].map(request));
        hook.disable();
        return values;
      },
      ['a', 'b'],
    );

    parity(
      'trackPromises is a boolean that promiseResolve needs',
      ({ createHook }) => {
        const { errorOf } = require('../fixtures/probes');
        return [
          { trackPromises: 0 },
          { trackPromises: null },
          { trackPromises: false, promiseResolve() {} },
          { trackPromises: true, promiseResolve() {} },
        ].map((options) => errorOf(() => createHook(options)));
      },
      [
        'TypeError ERR_INVALID_ARG_TYPE',
        'TypeError ERR_INVALID_ARG_TYPE',
        'TypeError ERR_INVALID_ARG_VALUE',
        'no error',
      ],
    );

    parity(
      'a hook that does not track promises hears of none, beside one that does',
      async (api) => {
        const heard = (trackPromises) => {
          const log = require('../fixtures/event-log')(api);
          return {
            log,
            hook: log.hook({ events: ['init', 'before', 'after'], trackPromises }).enable(),
          };
        };
        const hooks = [heard(false), heard(true)];
        Promise.resolve().then(() => process.nextTick(() => {}));
        await new Promise((resolve) =>
          setImmediate(() => resolve(hooks.forEach(({ hook }) => hook.disable()))),
        );
        return hooks.map(
          ({ log }) =>
            log.lines.some((line) => line.includes('PROMISE')) ||
            log.lines.map((line) => line.split(' ')[0]).join(),
        );
      },
      ['init,after,init,before,after,before', true],
    );

    parity(
      'destroy comes once for a collected resource, unless it is manual',
      async ({ AsyncResource, createHook }) => {
        const types = new Map();
        const destroyed = [];
        const hook = createHook({
          init: (id, type) => type.startsWith('Task ') && types.set(id, type.slice(5)),
          destroy: (id) => types.has(id) && destroyed.push(types.get(id)),
        }).enable();
        const kept = new AsyncResource('Task kept');
        (() => {
          new AsyncResource('Task collected');
          new AsyncResource('Task destroyed').emitDestroy();
          new AsyncResource('Task manual', { requireManualDestroy: true });
          AsyncResource.bind(() => {}, 'Task bound');
        })();
        await require('../fixtures/probes').collect();
        hook.disable();
        return [destroyed.sort(), types.get(kept.asyncId())];
      },
      [['bound', 'collected', 'destroyed'], 'kept'],
    );

    parity(
      'destroy comes once for each collected promise, to each hook',
      async ({ createHook }) => {
        let isMaking = true;
        const watch = () => {
          const counts = new Map();
          const init = (id) => isMaking && counts.set(id, 0);
          const destroy = (id) => counts.has(id) && counts.set(id, counts.get(id) + 1);
          return { counts, hook: createHook({ init, destroy }).enable() };
        };
        const watchers = [watch(), watch()];
        const kept = Promise.resolve();
        (() => {
          for (let i = 0; i < 5000; i++) Promise.resolve().then();
        })();
        isMaking = false;
        await require('../fixtures/probes').collect();
        await kept;
        return watchers.map(({ counts, hook }) => {
          hook.disable();
          const [first, ...rest] = counts.values();
          return [first, rest.length, ...new Set(rest)];
        });
      },
      Array(2).fill([0, 10_000, 1]),
    );

    parity(
      'a hook hears of no destroy from before it was enabled',
      async ({ createHook }) => {
        const { collect } = require('../fixtures/probes');
        const old = new Set();
        const first = createHook({ init: (id) => old.add(id), destroy() {} }).enable();
        (() => Promise.resolve().then())();
        first.disable();
        await collect();
        const heard = [];
        const second = createHook({ destroy: (id) => old.has(id) && heard.push(id) }).enable();
        await collect();
        second.disable();
        return [old.size, heard];
      },
      [2, []],
    );

    parity(
      'hooks see the store of the resource',
      async (api) => {
        const storage = new api.AsyncLocalStorage();
        const seen = [];
        const ids = new Set();
        const note = (id) => ids.has(id) && seen.push(storage.getStore());
        let hook;
        await new Promise((resolve) => {
          storage.run('request', () => {
            const init = (id) => storage.getStore() === 'request' && ids.add(id);
            const settled = Promise.resolve();
            hook = api.createHook({ init, before: note, after: note }).enable();
            settled.then();
            require('node:fs').stat('.', () => storage.run('other', setImmediate, resolve));
          });
        });
        hook.disable();
        return seen;
      },
      Array(4).fill('request'),
    );
  });

  parity(
    'alone, a hook that does not track promises leaves them without ids',
    async (api) => {
      const types = [];
      api.createHook({ init: (_id, type) => types.push(type), trackPromises: false }).enable();
      await 0;
      const id = api.executionAsyncId();
      await new Promise(process.nextTick);
      return { types: [...new Set(types)], hasId: id !== 0 };
    },
    { types: ['TickObject'], hasId: false },
  );

  parity(
    'the top level has one resource, which is empty',
    (api) => {
      const resource = api.executionAsyncResource();
      api.createHook({ init() {} }).enable();
      return [
        api.executionAsyncId(),
        api.triggerAsyncId(),
        Reflect.ownKeys(resource),
        api.executionAsyncResource() === resource,
      ];
    },
    [1, 0, [], true],
  );

  parity(
    'promises collected just before the end get their destroy',
    ({ createHook }) => {
      const alive = new Set();
      createHook({ init: (id) => alive.add(id), destroy: (id) => alive.delete(id) }).enable();
      (() => Array.from({ length: 10 }, () => new Promise(() => {})).length)();
      globalThis.gc();
      return alive;
    },
    new Set(),
  );
});

describe('a hook that throws', () => {
  function throwIn({ createHook }, event, isError) {
    const print = (text) => () => require('node:fs').writeSync(1, `${text}\n`);
    process.on('uncaughtException', print('uncaught')).on('exit', print('exit'));
    const fail = () => {
      throw isError ? new RangeError('from the hook') : { text: 'from the hook' };
    };
    createHook({ [event]: fail }).enable();
    try {
      Promise.resolve().then();
      process.nextTick(() => {});
      setImmediate(() => setImmediate(print('went on')));
    } catch {
      print('caught')();
    }
  }
  const ending = (args) => async (subject) => {
    const { code, lines, stderr } = await runToExit(throwIn, { subject, args });
    return { code, lines, explains: /from the hook.*\n +at /.test(stderr) };
  };
  const expected = { code: 1, lines: ['exit'], explains: true };

  for (const event of EVENTS)
    parityOf(`in ${event} ends the process`, ending([event, true]), expected);
  parityOf('something other than an error ends the process', ending(['init', false]), expected);

  parity(
    'in a worker ends only that worker',
    async (api) => {
      const { Worker } = require('node:worker_threads');
      const isBuiltin = api.createHook === require('node:async_hooks').createHook;
      const module = JSON.stringify(isBuiltin ? 'node:async_hooks' : require.resolve('actx'));
      const source = `require(${module}).createHook({ init() { throw 1; } }).enable(); Promise.resolve();`;
      return new Promise((resolve) => new Worker(source, { eval: true }).on('exit', resolve));
    },
    1,
  );
});

describe('hooks beside Node', () => {
  it('loading and enabling actx causes no event', async () => {
    const lines = await runProgram(
      (builtin) => {
        const lines = [];
        const note = (id, type) => id !== 1 && lines.push(type ?? id);
        const callbacks = {
          init: note,
          before: note,
          after: note,
          destroy: note,
          promiseResolve: note,
        };
        builtin.createHook(callbacks).enable();
        const actx = require('actx');
        actx.createHook(callbacks).enable().disable().enable();
        const storage = new actx.AsyncLocalStorage();
        storage.run(1, () => storage.enterWith(2));
        storage.enterWith(3);
        storage.disable();
        return lines;
      },
      { subject: 'builtin' },
    );
    assert.deepStrictEqual(lines, []);
  });

  for (const builtinFirst of [true, false]) {
    it(`a built-in hook enabled ${builtinFirst ? 'first' : 'second'} hears the same events, with the same ids`, async () => {
      const body = (api, builtinFirst) => {
        const apis = [api, require('node:async_hooks')];
        const logs = apis.map(() => []);
        const hooks = apis.map((api, i) => {
          const note = (event) => (id, type, trigger) =>
            logs[i].push([event, id, type, trigger].join());
          const events = ['init', 'before', 'after', 'promiseResolve'];
          return api.createHook(Object.fromEntries(events.map((event) => [event, note(event)])));
        });
        (builtinFirst ? hooks.reverse() : hooks).forEach((hook) => hook.enable());
        const mark = () =>
          apis.forEach((api, i) =>
            logs[i].push(`in ${api.executionAsyncId()} from ${api.triggerAsyncId()}`),
          );
        (async () => {
          mark(await { then: (resolve) => setImmediate(resolve) });
          mark(await require('node:fs/promises').stat('.'));
          process.nextTick(mark);
        })();
        return logs;
      };
      const [ours, theirs] = await runProgram(body, { args: [builtinFirst] });
      assert(theirs.length > 20);
      assert.deepStrictEqual(ours, theirs);
    });
  }

  parity(
    'domain catches errors and follows promises',
    async (api) => {
      const domain = require('node:domain').create();
      const storage = new api.AsyncLocalStorage();
      const types = new Map();
      api.createHook({ init: (id, type) => types.set(id, type) }).enable();
      const where = () => [
        process.domain === domain,
        storage.getStore(),
        types.get(api.executionAsyncId()),
      ];
      const seen = [];
      await new Promise((resolve) => {
        domain.on('error', (error) => resolve(seen.push(error.message)));
        storage.run('request', () =>
          domain.run(async () => {
            await 0;
            seen.push(where());
            setImmediate(() => {
              seen.push(where());
              throw new Error('handled');
            });
          }),
        );
      });
      return [...seen, where()];
    },
    [
      [true, 'request', 'PROMISE'],
      [true, 'request', 'Immediate'],
      'handled',
      [false, undefined, 'PROMISE'],
    ],
  );
});
