'use strict';
// A name is one channel across actx, Node's module and other copies of actx.

const assert = require('node:assert');
const builtinHooks = require('node:async_hooks');
const builtin = require('node:diagnostics_channel');
const fc = require('fast-check');
const actx = require('actx');
const { major } = require('../support/parity');
const { runProgram } = require('../support/program');

describe("channels beside Node's", () => {
  it('deliver as one list would, whoever subscribes, unsubscribes or publishes', () => {
    const side = fc.constantFrom(actx, builtin);
    const change = fc.record({ side, adds: fc.boolean(), index: fc.nat(3) });
    const publish = fc.record({ side, during: fc.array(change, { maxLength: 3 }) });
    const property = fc.property(
      fc.array(fc.oneof(change, publish), { size: 'medium' }),
      (steps) => {
        const name = Symbol();
        const channels = new Map([actx, builtin].map((each) => [each, each.channel(name)]));
        const model = [];
        let heard, pending;
        const apply = ({ side, adds, index }) => {
          if (adds) {
            const subscriber = () => {
              heard.push(subscriber);
              pending.splice(0).forEach(apply);
            };
            model.push({ side, subscriber });
            side.subscribe(name, subscriber);
          } else if (index < model.length) {
            const [left] = model.splice(index, 1);
            // actx can also remove what was subscribed through Node.
            assert((left.side === actx ? actx : side).unsubscribe(name, left.subscriber));
          }
        };
        for (const step of steps) {
          if (step.during === undefined) {
            apply(step);
          } else {
            const expected = model.map(({ subscriber }) => subscriber);
            [heard, pending] = [[], [...step.during]];
            channels.get(step.side).publish();
            assert.deepStrictEqual(heard, expected);
          }
          for (const [each, channel] of channels) {
            assert.strictEqual(each.hasSubscribers(name), model.length > 0);
            assert.strictEqual(channel.hasSubscribers, model.length > 0);
          }
        }
      },
    );
    fc.assert(property, { seed: 4, numRuns: 500 });
  });

  it('enter stores of either kind, bound and run through either', async () => {
    const results = await runProgram((actx) => {
      const builtin = { ...require('node:async_hooks'), ...require('node:diagnostics_channel') };
      class Subclass extends actx.AsyncLocalStorage {}
      const results = [];
      for (const Storage of [actx.AsyncLocalStorage, builtin.AsyncLocalStorage, Subclass]) {
        for (const [binder, other] of [
          [actx, builtin],
          [builtin, actx],
        ]) {
          const storage = new Storage();
          const read = () => storage.getStore();
          binder.channel('stores').bindStore(storage, (n) => n + 1);
          const seen = [binder, other].map((side) => side.channel('stores').runStores(1, read));
          const scope = actx.channel('stores').withStoreScope(2);
          seen.push(read());
          scope[Symbol.dispose]();
          seen.push(read(), other.channel('stores').unbindStore(storage));
          results.push([...seen, binder.hasSubscribers('stores')]);
        }
      }
      return results;
    });
    assert.deepStrictEqual(results, Array(6).fill([2, 2, 3, undefined, true, false]));
  });

  it("may be given to actx's tracingChannel() and boundedChannel()", () => {
    const log = [];
    const events = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
    const channels = Object.fromEntries(
      events.map((event, i) => [event, (i % 2 ? actx : builtin).channel(Symbol(event))]),
    );
    const tracing = actx.tracingChannel(channels);
    tracing.subscribe(Object.fromEntries(events.map((event) => [event, () => log.push(event)])));
    tracing.traceCallback((done) => done('fault'), 0, {}, null, Date);
    actx.boundedChannel(channels).withScope({})[Symbol.dispose]();
    assert.strictEqual(tracing.start, channels.start);
    assert.strictEqual(log.join(' '), 'start error asyncStart asyncEnd end start end');
  });

  it('refuse a store or transform that would make every publisher throw', () => {
    const channel = actx.channel(Symbol());
    const code = 'ERR_INVALID_ARG_TYPE';
    assert.throws(() => channel.bindStore({}), { code });
    assert.throws(() => channel.bindStore(new builtinHooks.AsyncLocalStorage(), 1), { code });
    assert.strictEqual(channel.hasSubscribers, false);
  });

  it('leave the stores when a subscriber overflows the stack', async () => {
    const left = await runProgram(({ channel, AsyncLocalStorage }) => {
      process.on('uncaughtException', () => {});
      const storage = new AsyncLocalStorage();
      const deep = channel('deep');
      deep.bindStore(storage);
      deep.subscribe((depth) => deep.runStores(depth + 1, Date));
      return deep.runStores(1, () => [storage.getStore()]).concat(storage.getStore());
    });
    assert.deepStrictEqual(left, [1, undefined]);
  });

  it("hear Node's C++ publishers, with and without actx/register", async function () {
    if (major < 26) this.skip();
    const query = ({ subscribe, observe }) => {
      const heard = [];
      subscribe('sqlite.db.query', ({ sql }) => heard.push(sql));
      observe('sqlite.*', ({ sql }) => heard.push(sql));
      new (require('node:sqlite').DatabaseSync)(':memory:').exec('SELECT 1');
      return heard;
    };
    for (const flags of [[], ['--require', 'actx/register']]) {
      assert.deepStrictEqual(await runProgram(query, { flags }), ['SELECT 1', 'SELECT 1']);
    }
  });

  it('stay one beyond the 1,024 names at which Node 24.16 aborts', async () => {
    const log = await runProgram(async (actx) => {
      const builtin = require('node:diagnostics_channel');
      const early = builtin.channel('early');
      const kept = Array.from({ length: 3000 }, (_, i) => actx.channel(`name${i}`));
      const log = [];
      const storage = new actx.AsyncLocalStorage();
      const note = (who) => (n) => log.push(`${who} ${n} ${storage.getStore()}`);
      for (const name of ['early', 'late']) actx.subscribe(name, note(name));
      actx.channel('late').bindStore(storage);
      actx.observe('lat*', note('observer'));
      for (let i = 0; i < 3; i++) await new Promise(setImmediate).then(() => globalThis.gc());
      early.publish(1);
      log.push(builtin.channel('late').hasSubscribers, builtin.hasSubscribers('late'));
      builtin.subscribe('late', note('Node'));
      builtin.channel('late').runStores(2, Date);
      actx.channel('late').publish(3);
      actx.channel('later').publish(4);
      return [...log, kept.some((each) => each.hasSubscribers)];
    });
    assert.deepStrictEqual(log, [
      ...['early 1 undefined', true, true],
      ...['2 2', '3 undefined'].flatMap((n) => [`late ${n}`, `observer ${n}`, `Node ${n}`]),
      ...['observer 4 undefined', false],
    ]);
  });

  it('are shared with a second copy of actx, on this thread and from others', async () => {
    const log = await runProgram(async (actx) => {
      const first = { ...actx, observe: require('../../lib/channel/observe').observe };
      const { once } = require('node:events');
      const { Worker } = require('node:worker_threads');
      const builtin = require('node:diagnostics_channel');
      function loadAgain(file) {
        require(file).channel('two');
        for (const loaded in require.cache) delete require.cache[loaded];
        return { ...require(file) };
      }
      const file = require.resolve('actx');
      const second = loadAgain(file);
      assert.notStrictEqual(first.channel, second.channel);
      const log = [];
      const observers = [first, second].map((copy, i) =>
        copy.observe('two.*', (message) => log.push(`${i} ${message}`), { threads: true }),
      );
      second.channel('two.a').publish('second');
      const source = `(${loadAgain})(${JSON.stringify(file)}).channel('two.b').publish('worker')`;
      await once(new Worker(source, { eval: true }), 'exit');
      observers[0].stop();
      builtin.channel('two.c').publish('built-in');
      observers[1].stop();
      return [
        log.sort(),
        first.hasSubscribers('two.a'),
        first.channel('x') instanceof second.Channel,
      ];
    });
    const heard = ['0 second', '0 worker', '1 built-in', '1 second', '1 worker'];
    assert.deepStrictEqual(log, [heard, false, true]);
  });
});
