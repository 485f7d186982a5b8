'use strict';
// actx beside Node's own storages and hooks, and beside a second copy of itself.

const assert = require('node:assert');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { inOneProcess } = require('../support/parity');
const { root, runProgram } = require('../support/program');

const NODE = 'node:async_hooks';

const permutations = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, i) =>
        permutations(items.toSpliced(i, 1)).map((rest) => [item, ...rest]),
      );

/** What is switched on first leaves its mark on a process, so each order needs its own. */
async function assertWorksInEveryOrder(specifiers) {
  const orders = permutations(specifiers.flatMap((name) => [`${name} storage`, `${name} hook`]));
  const faultsOf = async (order, i) => {
    // On, off in another order, and on again in a third.
    const steps = [order, orders[(i * 7 + 3) % 24], orders[(i * 5 + 1) % 24]].flat();
    const body = (_, steps) => require('../fixtures/neighbours')(steps);
    const faults = await runProgram(body, { subject: 'builtin', args: [steps] });
    assert.deepStrictEqual(faults, [], `${faults.join('\n')}\nin\n${steps.join('\n')}`);
  };
  for (let i = 0; i < orders.length; i += 2) {
    await Promise.all([faultsOf(orders[i], i), faultsOf(orders[i + 1], i + 1)]);
  }
}

/** Each entry is what [ours, theirs] read in one situation. */
async function mixedReads(api, specifier, swap) {
  const [us, them] = swap ? [require(specifier), api] : [api, require(specifier)];
  const [ours, theirs] = [new us.AsyncLocalStorage(), new them.AsyncLocalStorage()];
  const read = () => `${ours.getStore() ?? '-'}${theirs.getStore() ?? '-'}`;
  const nowAndLater = async () => {
    const now = read();
    await new Promise((resolve) => setImmediate(resolve));
    return now === read() ? now : `${now}, then ${read()}`;
  };
  const both = (fn, ...args) => ours.run('a', () => theirs.run('b', fn, ...args));
  const elsewhere = (fn) => ours.run('x', () => theirs.run('y', fn, nowAndLater));
  const situations = {
    nested: () => both(nowAndLater),
    interleaved: () => both(() => ours.run('c', nowAndLater)),
    afterInner: () => ours.run('a', () => (theirs.run('b', read), nowAndLater())),
    exit: () => both(() => ours.exit(read)),
    entered: () => (ours.run('a', () => theirs.enterWith('b')), nowAndLater()),
    enteredInBoth: () => both(() => (ours.run('c', () => theirs.enterWith('d')), nowAndLater())),
    resource: () => elsewhere(both(() => new us.AsyncResource('Task').bind(nowAndLater))),
    bind: () => elsewhere(both(us.AsyncLocalStorage.bind, nowAndLater)),
    snapshot: () => elsewhere(both(us.AsyncLocalStorage.snapshot)),
    emptySnapshot: () => elsewhere(us.AsyncLocalStorage.snapshot()),
    disabled: () => both(() => (ours.disable(), nowAndLater())),
  };
  const seen = {};
  for (const [name, situation] of Object.entries(situations)) {
    seen[name] = await new Promise((resolve) => setImmediate(() => resolve(situation())));
  }
  return seen;
}

const MIXED_READS = {
  nested: 'ab',
  interleaved: 'cb',
  afterInner: 'a-',
  exit: '-b',
  entered: '-b',
  enteredInBoth: 'ad',
  resource: 'ab',
  bind: 'ab',
  snapshot: 'ab',
  emptySnapshot: '--',
  disabled: '-b',
};

describe('beside the built-ins', () => {
  it('works whichever storage or hook is switched on or off first', () =>
    assertWorksInEveryOrder(['actx', NODE]));

  inOneProcess((parity) => {
    parity("nests in, survives and carries Node's storage", mixedReads, MIXED_READS, {
      args: [NODE, false],
    });
    parity("is nested in, survived and carried by Node's storage", mixedReads, MIXED_READS, {
      args: [NODE, true],
    });

    parity(
      "Node's resources are instances of AsyncResource, and the reverse",
      ({ AsyncResource }) => {
        const builtin = require('node:async_hooks').AsyncResource;
        return [
          new builtin('Task') instanceof AsyncResource,
          new AsyncResource('Task') instanceof builtin,
        ];
      },
      [true, true],
    );

    parity(
      'EventEmitterAsyncResource carries the store and the ids',
      (api) => {
        const { EventEmitterAsyncResource } = require('node:events');
        const storage = new api.AsyncLocalStorage();
        const emitter = storage.run(
          'creator',
          () => new EventEmitterAsyncResource({ name: 'Pool' }),
        );
        let seen;
        emitter.on(
          'event',
          () =>
            (seen = [
              storage.getStore(),
              api.executionAsyncId() === emitter.asyncId,
              api.executionAsyncResource() === emitter.asyncResource,
            ]),
        );
        storage.run('caller', () => emitter.emit('event'));
        return seen;
      },
      ['creator', true, true],
    );
  });

  it("keeps Node's storage right when it is first used inside pending work of ours", async () => {
    const seen = await runProgram(({ AsyncLocalStorage }) => {
      const ours = new AsyncLocalStorage();
      let theirs;
      const request = async (name) => {
        await 0;
        theirs ??= new (require('node:async_hooks').AsyncLocalStorage)();
        const read = async () => (await 0, [ours.getStore(), theirs.getStore()]);
        return [await theirs.run(name, read), await read()];
      };
      return Promise.all([ours.run('a', request, 'a'), ours.run('b', request, 'b'), request('c')]);
    });
    assert.deepStrictEqual(seen, [
      [
        ['a', 'a'],
        ['a', undefined],
      ],
      [
        ['b', 'b'],
        ['b', undefined],
      ],
      [
        [undefined, 'c'],
        [undefined, undefined],
      ],
    ]);
  });
});

describe('beside a second copy of actx', () => {
  let copy;
  before(() => {
    copy = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-copy-'));
    for (const name of ['lib', 'binaries', 'package.json']) {
      fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
    }
  });
  after(() => fs.rmSync(copy, { recursive: true }));

  it('works whichever storage or hook is switched on or off first', () =>
    assertWorksInEveryOrder(['actx', copy]));

  for (const swap of [false, true]) {
    it(`nests, survives and carries, loaded ${swap ? 'second' : 'first'}`, async () => {
      assert.deepStrictEqual(await runProgram(mixedReads, { args: [copy, swap] }), MIXED_READS);
    });
  }

  it("shows both copies' stores to an 'unhandledRejection' listener", async () => {
    const body = (api, copy) => {
      const other = require(copy);
      assert.notStrictEqual(other.AsyncLocalStorage, api.AsyncLocalStorage);
      const storages = [new api.AsyncLocalStorage(), new other.AsyncLocalStorage()];
      const seen = [];
      process.on('unhandledRejection', () => seen.push(storages.map((s) => s.getStore())));
      storages[0].run('a', () => storages[1].run('b', () => Promise.reject()));
      return seen;
    };
    assert.deepStrictEqual(await runProgram(body, { args: [copy] }), [['a', 'b']]);
  });
});
