'use strict';

const assert = require('node:assert');
const { inOneProcess, parity } = require('../support/parity');

describe('Channel', () => {
  inOneProcess((parity) => {
    parity(
      'gives each string or symbol one channel',
      ({ channel, Channel }) => {
        const symbol = Symbol('name');
        const names = ['', 'name', symbol, Symbol('name'), '__proto__', 'a\0b', 'a\0c', '"\n'];
        const channels = [...names, '\ud800', '\ud801', '\ufffd'].map((name) => channel(name));
        return [
          new Set(channels).size,
          channels.every((each) => each instanceof Channel && channel(each.name) === each),
          names.every((name, i) => channels[i].name === name),
          {} instanceof Channel,
        ];
      },
      [11, true, true, false],
    );

    parity(
      'refuses a bad name or subscriber',
      ({ channel, subscribe, unsubscribe }) => {
        const calls = [
          () => channel(),
          () => channel(1),
          () => subscribe(null, () => {}),
          () => unsubscribe({}, () => {}),
          () => subscribe('refused', 'function'),
        ];
        for (const call of calls) assert.throws(call, { code: 'ERR_INVALID_ARG_TYPE' });
        return calls.length;
      },
      5,
    );

    parity(
      'stays inactive after refusing a subscriber',
      ({ channel }) => {
        assert.throws(() => channel('inactive').subscribe(null), TypeError);
        return channel('inactive').hasSubscribers;
      },
      false,
    );

    parity(
      'calls subscribers in order, once for each subscription',
      ({ channel, subscribe, unsubscribe, hasSubscribers }) => {
        const log = [hasSubscribers('order'), hasSubscribers(7)];
        const [a, b] = ['a', 'b'].map(
          (tag) =>
            function (...args) {
              log.push([tag, this, ...args]);
            },
        );
        for (const subscriber of [a, b, a]) subscribe('order', subscriber);
        log.push(hasSubscribers('order'), unsubscribe('order', a));
        log.push(channel('order').publish(1));
        log.push([a, a, b, 'b'].map((subscriber) => unsubscribe('order', subscriber)));
        return [...log, hasSubscribers('order')];
      },
      [
        ...[false, false, true, true],
        ['b', undefined, 1, 'order'],
        ['a', undefined, 1, 'order'],
        ...[undefined, [true, false, true, false], false],
      ],
    );

    parity(
      'delivers to those who were subscribed when publish() began',
      ({ channel }) => {
        const orders = channel('orders');
        const log = [];
        const steady = (n) => log.push(`steady ${n}`);
        const late = (n) => log.push(`late ${n}`);
        const once = (n) => {
          log.push(`once ${n}`);
          orders.subscribe(late);
          orders.unsubscribe(once);
          orders.unsubscribe(steady);
        };
        orders.subscribe(once);
        orders.subscribe(steady);
        orders.publish(1);
        orders.publish(2);
        orders.unsubscribe(late);
        log.push(orders.hasSubscribers);
        orders.subscribe(steady);
        orders.publish(3);
        return log;
      },
      ['once 1', 'steady 1', 'late 2', false, 'steady 3'],
    );

    parity(
      'runs subscribers and the function inside the bound stores',
      ({ channel, AsyncLocalStorage }) => {
        const stores = channel('stores');
        const [plain, mapped] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
        const read = () => [plain.getStore(), mapped.getStore()];
        const log = [stores.runStores(0, read)];
        stores.bindStore(plain);
        stores.bindStore(mapped, () => 'replaced');
        stores.bindStore(mapped, (n) => n * 10);
        log.push(stores.hasSubscribers);
        const subscriber = () => log.push(read());
        stores.subscribe(subscriber);
        function work(...args) {
          return [this, args, read()];
        }
        log.push(stores.runStores(1, work, 'this', 'a', 'b'), read());
        stores.unsubscribe(subscriber);
        log.push(stores.unbindStore(plain), stores.unbindStore(plain), stores.runStores(2, read));
        assert.throws(() => stores.runStores(3, assert.fail));
        return [...log, read(), stores.unbindStore(mapped), stores.hasSubscribers];
      },
      [
        [undefined, undefined],
        true,
        [1, 10],
        ['this', ['a', 'b'], [1, 10]],
        [undefined, undefined],
        ...[true, false, [undefined, 20]],
        ...[[undefined, undefined], true, false],
      ],
    );

    parity(
      'enters stores in the order they were bound',
      ({ channel, AsyncLocalStorage }) => {
        const log = [];
        for (const n of [1, 2, 3]) {
          channel('entering').bindStore(new AsyncLocalStorage(), () => log.push(n));
        }
        return channel('entering').runStores(0, () => log);
      },
      [1, 2, 3],
    );

    parity(
      'keeps stores entered for a withStoreScope()',
      ({ channel, AsyncLocalStorage }) => {
        const scoped = channel('scoped');
        const storage = new AsyncLocalStorage();
        scoped.withStoreScope('nobody')[Symbol.dispose]();
        const log = [];
        scoped.bindStore(storage, (n) => n + 1);
        scoped.subscribe((n) => log.push([n, storage.getStore()]));
        const scope = scoped.withStoreScope(1);
        log.push(storage.getStore());
        scope[Symbol.dispose]();
        log.push(storage.getStore());
        storage.run('later', () => log.push(scope[Symbol.dispose](), storage.getStore()));
        return log;
      },
      [[1, 2], 2, undefined, undefined, 'later'],
    );
  });

  parity(
    'reports what subscribers and transforms throw later, and skips nobody',
    ({ channel, AsyncLocalStorage }) => {
      const log = [];
      process.on('uncaughtException', (error, origin) => log.push(`${origin} ${error}`));
      const throwing = (value) => () => {
        throw value;
      };
      const faulty = channel('faulty');
      const [broken, sound] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
      faulty.bindStore(broken, throwing('transform'));
      faulty.bindStore(sound);
      faulty.subscribe(throwing('first'));
      faulty.subscribe(() => log.push('heard'));
      faulty.subscribe(throwing('last'));
      faulty.runStores(1, () => log.push([broken.getStore(), sound.getStore()]));
      process.nextTick(() => log.push('tick'));
      return log;
    },
    [
      'heard',
      [undefined, 1],
      ...['transform', 'first', 'last'].map((what) => `uncaughtException ${what}`),
      'tick',
    ],
  );

  parity(
    'keeps a channel that is in use, and frees any other',
    async ({ channel, subscribe, unsubscribe, AsyncLocalStorage }) => {
      const { setImmediate: turn } = require('node:timers/promises');
      const names = ['subscribed', 'bound', 'unused', 'left', 'popular'];
      const references = names.map((name) => new WeakRef(channel(name)));
      const subscriber = () => {};
      subscribe('subscribed', subscriber);
      channel('bound').bindStore(new AsyncLocalStorage());
      subscribe('left', subscriber);
      unsubscribe('left', subscriber);
      for (let i = 0; i < 100; i++) channel('popular');
      for (let i = 0; i < 10; i++) await turn().then(() => globalThis.gc());
      return names.filter((_, i) => references[i].deref() !== undefined);
    },
    ['subscribed', 'bound'],
  );

  parity(
    'keeps a subscription under the name of a channel just collected',
    async ({ channel, subscribe }) => {
      const { setImmediate: turn } = require('node:timers/promises');
      const log = [];
      channel('reborn');
      await turn();
      globalThis.gc();
      subscribe('reborn', (message) => log.push(message));
      for (let i = 0; i < 5; i++) await turn().then(() => globalThis.gc());
      channel('reborn').publish('own');
      require('node:diagnostics_channel').channel('reborn').publish("Node's");
      return log;
    },
    ['own', "Node's"],
  );
});
