'use strict';

const { inOneProcess } = require('../support/parity');

const BAD_TYPE = 'TypeError ERR_INVALID_ARG_TYPE';

describe('AsyncLocalStorage', () => {
  inOneProcess((parity) => {
    parity(
      'run() passes arguments, returns the result and leaves the store',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const before = storage.getStore();
        const result = storage.run(
          'store',
          function (...args) {
            return [this, storage.getStore(), args];
          },
          1,
          2,
          3,
          4,
          5,
        );
        return [before, result, storage.getStore()];
      },
      [undefined, [null, 'store', [1, 2, 3, 4, 5]], undefined],
    );

    parity(
      'run() keeps any value as it is',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const values = [
          0,
          -0,
          NaN,
          '',
          false,
          null,
          undefined,
          1n,
          Symbol(),
          {},
          new Map(),
          () => {},
        ];
        const keeps = (outer, inner) =>
          Object.is(
            storage.run(outer, () => storage.run(inner, () => storage.getStore())),
            inner,
          );
        return values.every((outer) => values.every((inner) => keeps(outer, inner)));
      },
      true,
    );

    parity(
      'run() and exit() rethrow, and restore the store',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const error = new Error('expected');
        const fail = () => {
          throw error;
        };
        return storage.run('outer', () =>
          [() => storage.run('inner', fail), () => storage.exit(fail)].map((call) => {
            try {
              return call();
            } catch (caught) {
              return [caught === error, storage.getStore()];
            }
          }),
        );
      },
      [
        [true, 'outer'],
        [true, 'outer'],
      ],
    );

    parity(
      'a store is shared, not copied',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const store = { count: 0 };
        const count = async () => {
          await 0;
          storage.getStore().count++;
        };
        await storage.run(store, () => Promise.all([count(), count()]));
        return store;
      },
      { count: 2 },
    );

    parity(
      'hundreds of storages nest and unwind independently',
      async ({ AsyncLocalStorage }) => {
        const storages = Array.from({ length: 300 }, () => new AsyncLocalStorage());
        // An order unrelated to the one in which they were first used.
        storages.forEach((storage) => storage.run(0, () => {}));
        const order = storages.map((_, i) => storages[(i * 7) % storages.length]);
        const holds = (depth) =>
          order.every((s, i) => s.getStore() === (i < depth ? i : undefined));
        const checks = [];
        (function nest(depth) {
          checks.push(holds(depth), Promise.resolve(depth).then(holds));
          if (depth < order.length) order[depth].run(depth, nest, depth + 1);
          checks.push(holds(depth));
        })(0);
        setImmediate(() => storages.forEach((storage) => storage.disable()));
        return (await Promise.all(checks)).filter(Boolean).length;
      },
      903,
    );

    parity(
      'exit() passes arguments and hides one storage',
      async ({ AsyncLocalStorage }) => {
        const [storage, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
        const read = () => [storage.getStore(), other.getStore()];
        const inside = async (...args) => [args, read(), await Promise.resolve().then(read)];
        return other.run('other', () =>
          storage.run('store', () => Promise.all([storage.exit(inside, 1, 2), read()])),
        );
      },
      [
        [
          [1, 2],
          [undefined, 'other'],
          [undefined, 'other'],
        ],
        ['store', 'other'],
      ],
    );

    parity(
      'exit() stays exited after a run() inside it',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        return storage.run('request', () =>
          storage.exit(async () => {
            const nested = storage.run('nested', () => storage.getStore());
            const afterNested = storage.getStore();
            await 0;
            return [nested, afterNested, storage.getStore()];
          }),
        );
      },
      ['nested', undefined, undefined],
    );

    parity(
      'enterWith() lasts for the rest of the execution and the work it starts',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const emitter = new (require('node:events'))();
        const readLater = () =>
          new Promise((resolve) => setImmediate(() => resolve(storage.getStore())));
        const earlier = readLater();
        emitter.on('event', () => storage.enterWith('first')).emit('event');
        const [now, between] = [storage.getStore(), readLater()];
        const result = storage.enterWith('second');
        return Promise.all([result, earlier, now, between, readLater()]);
      },
      [undefined, undefined, 'first', 'first', 'second'],
    );

    parity(
      'enterWith() ends with an enclosing run() or exit()',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const enter = () => storage.enterWith('entered');
        return {
          run: storage.run('outer', () => (storage.run('inner', enter), storage.getStore())),
          sameValue: storage.run('outer', () => (storage.run('outer', enter), storage.getStore())),
          exit: storage.run('outer', () => (storage.exit(enter), storage.getStore())),
          outside: storage.getStore(),
        };
      },
      { run: 'outer', sameValue: 'outer', exit: 'outer', outside: undefined },
    );

    parity(
      "enterWith() survives another storage's run()",
      async ({ AsyncLocalStorage }) => {
        const [entered, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
        other.run('other', () => entered.enterWith('entered'));
        const now = [entered.getStore(), other.getStore()];
        await 0;
        return [...now, entered.getStore(), other.getStore()];
      },
      ['entered', undefined, 'entered', undefined],
    );

    parity(
      'withScope() lasts until it is disposed of, once',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const outer = storage.withScope('outer');
        const inner = storage.withScope('inner');
        const seen = [storage.getStore(), Promise.resolve().then(() => storage.getStore())];
        inner[Symbol.dispose]();
        seen.push(storage.getStore());
        outer.dispose();
        seen.push(storage.getStore());
        inner.dispose();
        return Promise.all([...seen, storage.getStore()]);
      },
      ['inner', 'inner', 'outer', undefined, undefined],
    );

    parity(
      'withScope() restores its own storage alone, also after an await',
      async ({ AsyncLocalStorage }) => {
        const [storage, other] = [
          new AsyncLocalStorage({ defaultValue: 'default' }),
          new AsyncLocalStorage(),
        ];
        await 0;
        const scope = storage.withScope('scope');
        other.enterWith('other');
        await 0;
        const inside = storage.getStore();
        storage.enterWith('replaced');
        scope.dispose();
        await 0;
        return [inside, storage.getStore(), other.getStore()];
      },
      ['scope', 'default', 'other'],
    );

    parity(
      'disable() ends the store until the next entry',
      ({ AsyncLocalStorage }) => {
        const [storage, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
        storage.disable();
        const disabled = other.run('other', () =>
          storage.run('first', () => [
            storage.disable(),
            storage.disable(),
            storage.getStore(),
            other.getStore(),
          ]),
        );
        const again = storage.run('again', () => storage.getStore());
        storage.disable();
        storage.enterWith('entered');
        return [disabled, again, storage.getStore()];
      },
      [[undefined, undefined, undefined, 'other'], 'again', 'entered'],
    );

    parity(
      'disable() reaches pending work',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const read = () => storage.getStore();
        const via = (schedule) => new Promise((resolve) => schedule(() => resolve(read())));
        const [bound, ...pending] = storage.run('pending', () => [
          AsyncLocalStorage.bind(read),
          via(setTimeout),
          via(process.nextTick),
          Promise.resolve().then(read),
        ]);
        storage.disable();
        return [bound(), ...(await Promise.all(pending))];
      },
      [undefined, undefined, undefined, undefined],
    );

    parity(
      'what disable() ended does not come back',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const read = () => storage.getStore();
        const bound = storage.run('old', () => AsyncLocalStorage.bind(read));
        const enclosing = storage.run(
          'outer',
          () => (storage.run('inner', () => storage.disable()), read()),
        );
        return { enclosing, afterNextRun: storage.run('new', bound) };
      },
      { enclosing: undefined, afterNextRun: undefined },
    );

    parity(
      'name is the option as text, and read-only',
      ({ AsyncLocalStorage }) => {
        const storages = [undefined, {}, { name: 'request' }, { name: 7 }, { name: null }].map(
          (options) => new AsyncLocalStorage(options),
        );
        return [storages.map((storage) => storage.name), Reflect.set(storages[2], 'name', 'other')];
      },
      [['', '', 'request', '7', 'null'], false],
    );

    parity(
      'defaultValue shows where nothing was set',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage({ defaultValue: 'default' });
        const read = () => storage.getStore();
        const unset = read();
        const inOther = new AsyncLocalStorage().run('other', read);
        storage.run('set', () => {});
        const afterRun = read();
        const later = await Promise.resolve().then(read);
        const disabled = storage.run('set', () => (storage.disable(), read()));
        return { unset, inOther, afterRun, later, disabled };
      },
      {
        unset: 'default',
        inOther: 'default',
        afterRun: 'default',
        later: 'default',
        disabled: 'default',
      },
    );

    parity(
      'undefined, null and exit() hide defaultValue',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage({ defaultValue: 'default' });
        const read = async () => [
          storage.getStore(),
          await Promise.resolve().then(() => storage.getStore()),
        ];
        return {
          undefined: await storage.run(undefined, read),
          null: await storage.run(null, read),
          exit: await storage.run('set', () => storage.exit(read)),
          entered: await (storage.enterWith(undefined), read()),
        };
      },
      {
        undefined: [undefined, undefined],
        null: [null, null],
        exit: [undefined, undefined],
        entered: [undefined, undefined],
      },
    );

    parity(
      'bind() keeps every store, and passes this, arguments and length',
      ({ AsyncLocalStorage }) => {
        const [first, second] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
        const bound = first.run('bound', AsyncLocalStorage.bind, function (a, b) {
          return [this, a, b, first.getStore(), second.getStore()];
        });
        return first.run('caller', () =>
          second.run('caller', () => [bound.call('self', 1, 2), bound.length, first.getStore()]),
        );
      },
      [['self', 1, 2, 'bound', undefined], 2, 'caller'],
    );

    parity(
      'snapshot() runs any function in the captured context',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const empty = AsyncLocalStorage.snapshot();
        const captured = storage.run('captured', AsyncLocalStorage.snapshot);
        const read = async function (...args) {
          await 0;
          return [this, storage.getStore(), ...args];
        };
        return storage.run('caller', () =>
          Promise.all([captured(read, 1, 2), empty(read), storage.getStore(), captured.length]),
        );
      },
      [[undefined, 'captured', 1, 2], [undefined, undefined], 'caller', 1],
    );

    parity(
      'a bound function that throws restores the caller',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const fail = () => JSON.parse('{');
        const [bound, snapshot] = storage.run('bound', () => [
          AsyncLocalStorage.bind(fail),
          AsyncLocalStorage.snapshot(),
        ]);
        return storage.run('caller', () =>
          [bound, snapshot].map((call) => {
            try {
              return call(fail);
            } catch (error) {
              return [error.name, storage.getStore()];
            }
          }),
        );
      },
      [
        ['SyntaxError', 'caller'],
        ['SyntaxError', 'caller'],
      ],
    );

    parity(
      'a storage can be subclassed',
      async ({ AsyncLocalStorage }) => {
        class Counting extends AsyncLocalStorage {
          runs = 0;
          run(store, ...rest) {
            this.runs++;
            return super.run({ store }, ...rest);
          }
          getStore() {
            return super.getStore()?.store;
          }
        }
        const storage = new Counting();
        const read = () => storage.getStore();
        const later = await storage.run('a', () => Promise.resolve().then(read));
        const bound = storage.run('b', () => Counting.bind(read));
        return [later, bound(), storage.runs, storage instanceof AsyncLocalStorage];
      },
      ['a', 'b', 2, true],
    );

    parity(
      'a storage works when frozen or behind a Proxy',
      ({ AsyncLocalStorage }) => {
        const used = () => {
          const storage = new AsyncLocalStorage();
          storage.run(0, () => {});
          return storage;
        };
        const forwarding = new Proxy(used(), { get: (target, key) => target[key].bind(target) });
        return [Object.freeze(used()), forwarding].map((s) => s.run('store', () => s.getStore()));
      },
      ['store', 'store'],
    );

    parity(
      'bad options are refused',
      ({ AsyncLocalStorage }) => {
        const { errorOf } = require('../fixtures/probes');
        return [null, 1, 'name', [], () => {}].map((options) =>
          errorOf(() => new AsyncLocalStorage(options)),
        );
      },
      Array(5).fill(BAD_TYPE),
    );

    parity(
      'what is not a function is refused, and changes nothing',
      ({ AsyncLocalStorage }) => {
        const { errorOf } = require('../fixtures/probes');
        const storage = new AsyncLocalStorage();
        const nameOf = (call) => errorOf(call).split(' ')[0];
        return storage.run('outer', () => ({
          bind: [1, 'text', {}].map((fn) => errorOf(() => AsyncLocalStorage.bind(fn))),
          others: [
            () => AsyncLocalStorage.bind(),
            () => storage.run('inner'),
            () => storage.exit(1),
            () => AsyncLocalStorage.snapshot()({}),
          ].map(nameOf),
          store: storage.getStore(),
        }));
      },
      { bind: Array(3).fill(BAD_TYPE), others: Array(4).fill('TypeError'), store: 'outer' },
    );
  });
});

describe('AsyncResource', () => {
  inOneProcess((parity) => {
    parity(
      'runInAsyncScope() enters the ids and stores of its creation',
      (api) => {
        const storage = new api.AsyncLocalStorage();
        const outerId = api.executionAsyncId();
        const resource = storage.run('creator', () => new api.AsyncResource('Query'));
        function inside(...args) {
          return {
            call: [this, ...args],
            store: storage.getStore(),
            id: api.executionAsyncId() === resource.asyncId() && resource.asyncId() > outerId,
            trigger: api.triggerAsyncId() === outerId && resource.triggerAsyncId() === outerId,
            resource: api.executionAsyncResource() === resource,
          };
        }
        return storage.run('caller', () => [
          resource.runInAsyncScope(inside, 'self', 1, 2),
          storage.getStore(),
          api.executionAsyncId() === outerId,
        ]);
      },
      [
        { call: ['self', 1, 2], store: 'creator', id: true, trigger: true, resource: true },
        'caller',
        true,
      ],
    );

    parity(
      'scopes nest, re-enter and unwind on a throw',
      (api) => {
        const storage = new api.AsyncLocalStorage();
        const [a, b] = ['a', 'b'].map((name) =>
          storage.run(name, () => new api.AsyncResource(name)),
        );
        const seen = [];
        const note = () => seen.push([storage.getStore(), api.executionAsyncResource() === a]);
        a.runInAsyncScope(() => {
          try {
            b.runInAsyncScope(() => a.runInAsyncScope(() => JSON.parse(`{${note()}`)));
          } catch {
            b.runInAsyncScope(note);
            note();
          }
        });
        note();
        return seen;
      },
      [
        ['a', true],
        ['b', false],
        ['a', true],
        [undefined, false],
      ],
    );

    parity(
      're-entering a resource inside a run() gives the store of its creation',
      (api) => {
        const storage = new api.AsyncLocalStorage();
        const resource = storage.run('creator', () => new api.AsyncResource('Query'));
        const enter = (fn) => resource.runInAsyncScope(fn);
        return enter(() => storage.run('inner', enter, () => storage.getStore()));
      },
      'creator',
    );

    parity(
      'triggerAsyncId is an option or a number',
      ({ AsyncResource }) =>
        [{ triggerAsyncId: 42 }, 7, 0, -1].map((options) =>
          new AsyncResource('Query', options).triggerAsyncId(),
        ),
      [42, 7, 0, -1],
    );

    parity(
      'emitDestroy() returns the resource, which still works',
      (api) => {
        const storage = new api.AsyncLocalStorage();
        const resource = storage.run(
          'creator',
          () => new api.AsyncResource('Query', { requireManualDestroy: true }),
        );
        return [
          resource.emitDestroy() === resource,
          resource.runInAsyncScope(() => storage.getStore()),
        ];
      },
      [true, 'creator'],
    );

    parity(
      "bind() takes the caller's this unless given one",
      (api) => {
        const resource = new api.AsyncResource('Query');
        function inside(...args) {
          return [this, ...args, api.executionAsyncResource() === resource];
        }
        return [undefined, null, 'given'].map((self) =>
          resource.bind(inside, self).call('caller', 1),
        );
      },
      [
        ['caller', 1, true],
        [null, 1, true],
        ['given', 1, true],
      ],
    );

    parity(
      'bind() keeps any length',
      ({ AsyncResource }) =>
        [0, 1, 2, 3, 4, 5, 100].map((value) => {
          const bound = AsyncResource.bind(
            Object.defineProperty((...args) => args.length, 'length', { value }),
          );
          return [bound.length, bound(...Array(9))].join();
        }),
      ['0,9', '1,9', '2,9', '3,9', '4,9', '5,9', '100,9'],
    );

    parity(
      'static bind() names its resource',
      ({ AsyncResource, createHook }) => {
        const types = [];
        const hook = createHook({ init: (_id, type) => types.push(type) }).enable();
        AsyncResource.bind(() => {});
        AsyncResource.bind(function named() {});
        const self = AsyncResource.bind(
          function () {
            return this;
          },
          'Given',
          'self',
        )();
        hook.disable();
        return [types, self];
      },
      [['bound-anonymous-fn', 'named', 'Given'], 'self'],
    );

    parity(
      'a resource can be subclassed',
      (api) => {
        const storage = new api.AsyncLocalStorage();
        class Task extends api.AsyncResource {
          entries = 0;
          constructor() {
            super('Task');
          }
          runInAsyncScope(...args) {
            this.entries++;
            return super.runInAsyncScope(...args);
          }
        }
        const task = storage.run('creator', () => new Task());
        const plain = new api.AsyncResource('Plain');
        return [
          task.bind(() => storage.getStore())(),
          task.entries,
          task instanceof api.AsyncResource,
          task instanceof Task,
          plain instanceof Task,
          {} instanceof api.AsyncResource,
        ];
      },
      ['creator', 1, true, true, false, false],
    );

    parity(
      'bad arguments to a resource are refused',
      ({ AsyncResource, createHook }) => {
        const { errorOf } = require('../fixtures/probes');
        const hook = createHook({ init() {} }).enable();
        const emptyType = errorOf(() => new AsyncResource(''));
        hook.disable();
        return {
          type: [undefined, 1, {}].map((type) => errorOf(() => new AsyncResource(type))),
          emptyType,
          trigger: [-2, 1.5, NaN, '1', null].map((triggerAsyncId) =>
            errorOf(() => new AsyncResource('Query', { triggerAsyncId })),
          ),
          bind: [undefined, {}].map((fn) => errorOf(() => new AsyncResource('Query').bind(fn))),
          staticType: errorOf(() => AsyncResource.bind(() => {}, 1)),
        };
      },
      {
        type: Array(3).fill(BAD_TYPE),
        emptyType: 'TypeError ERR_ASYNC_TYPE',
        trigger: Array(5).fill('RangeError ERR_INVALID_ASYNC_ID'),
        bind: Array(2).fill(BAD_TYPE),
        staticType: BAD_TYPE,
      },
    );

    parity(
      'util.promisify() and AsyncResource cure a lost context',
      async ({ AsyncLocalStorage, AsyncResource }) => {
        const storage = new AsyncLocalStorage();
        const waiting = [];
        const query = (callback) => waiting.push(callback);
        storage.run('pool', setImmediate, () => waiting.forEach((callback) => callback(null)));
        const via = (wrap) =>
          new Promise((resolve) => query(wrap(() => resolve(storage.getStore()))));
        return storage.run('request', () =>
          Promise.all([
            via((callback) => callback),
            require('node:util')
              .promisify(query)()
              .then(() => storage.getStore()),
            via((callback) => new AsyncResource('Query').bind(callback)),
          ]),
        );
      },
      ['pool', 'request', 'request'],
    );
  });
});
