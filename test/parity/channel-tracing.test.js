'use strict';

const assert = require('node:assert');
const { inOneProcess } = require('../support/parity');

describe('TracingChannel and BoundedChannel', () => {
  /** Runs `tracing[method]` on a function that behaves as told, and logs every event. */
  async function trace({ tracingChannel, AsyncLocalStorage }, method, behaviour) {
    const tracing = tracingChannel(`${method} ${behaviour}`);
    const storage = new AsyncLocalStorage();
    tracing.start.bindStore(storage, () => 'span');
    const log = [];
    for (const event of ['start', 'end', 'asyncStart', 'asyncEnd', 'error']) {
      tracing.subscribe({
        [event]: (context) => log.push(`${event} ${Object.values(context)} ${storage.getStore()}`),
      });
    }
    const work = {
      returns: () => 'value',
      throws() {
        throw 'fault';
      },
      resolves: async () => 'value',
      rejects: () => Promise.reject('fault'),
      succeeds: (done) => setImmediate(done, null, 'value', 'more'),
      fails: (done) => setImmediate(done, 'fault'),
    }[behaviour];
    function traced(first, ...rest) {
      log.push(`call ${this} ${first}`);
      return work(...rest);
    }
    try {
      const context = { id: 1 };
      const outcome = await (method === 'traceCallback'
        ? new Promise((resolve) => {
            const done = (...args) => resolve(log.push(`callback ${args}`) && 'done');
            tracing[method](traced, 1, context, 'this', 'arg', done, 'last');
          })
        : tracing[method](traced, context, 'this', 'arg'));
      return [...log, `gave ${outcome}`];
    } catch (error) {
      return [...log, `threw ${error}`];
    }
  }

  inOneProcess((parity) => {
    const events = (names, values) => names.split(' ').map((name) => `${name} ${values} span`);
    const thrown = [...events('error end', '1,fault'), 'threw fault'];
    const returned = events('end', '1');
    const aroundCallback = (values, args) => [
      ...events('asyncStart', values),
      `callback ${args}`,
      ...events('asyncEnd', values),
      'gave done',
    ];
    const cases = {
      'traceSync returns': [...events('end', '1,value'), 'gave value'],
      'traceSync throws': thrown,
      'tracePromise throws': thrown,
      'traceCallback throws': thrown,
      'tracePromise resolves': [
        ...returned,
        ...events('asyncStart asyncEnd', '1,value'),
        'gave value',
      ],
      'tracePromise rejects': [
        ...returned,
        ...events('error asyncStart asyncEnd', '1,fault'),
        'threw fault',
      ],
      'traceCallback succeeds': [...returned, ...aroundCallback('1,value', ',value,more')],
      'traceCallback fails': [
        ...returned,
        ...events('error', '1,fault'),
        ...aroundCallback('1,fault', 'fault'),
      ],
    };
    for (const [key, rest] of Object.entries(cases)) {
      const args = key.split(' ');
      const expected = ['start 1 span', 'call this arg', ...rest];
      parity(`${args[0]}() traces a function that ${args[1]}`, trace, expected, { args });
    }

    parity(
      'names its channels, and subscribes to them together',
      ({ tracingChannel, channel }) => {
        const tracing = tracingChannel('named');
        const events = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
        const log = [events.every((event) => tracing[event] === channel(`tracing:named:${event}`))];
        for (const event of events) {
          const handlers = { [event]() {} };
          tracing.subscribe(handlers);
          assert.strictEqual(tracing.hasSubscribers, true);
          assert.strictEqual(tracing.unsubscribe(handlers), true);
        }
        const end = () => {};
        tracing.subscribe({ end });
        return [...log, tracing.unsubscribe({ start() {}, end }), tracing.hasSubscribers];
      },
      [true, false, false],
    );

    parity(
      'refuses what is not a name, a set of channels or a callback',
      ({ tracingChannel, channel }) => {
        const tracing = tracingChannel('refusing');
        tracing.subscribe({ start() {} });
        const calls = [
          () => tracingChannel(1),
          () => tracingChannel(Symbol()),
          () => tracingChannel({ start: channel('a'), end: {} }),
          () => tracing.subscribe({ end: 1 }),
          () => tracing.traceCallback(() => {}),
          () => tracing.traceCallback(assert.fail, 0, {}, null, 1, () => {}),
        ];
        for (const call of calls) assert.throws(call, { code: 'ERR_INVALID_ARG_TYPE' });
        return calls.length;
      },
      6,
    );

    parity(
      'publishes nothing for a call that began with no subscribers',
      async ({ tracingChannel }) => {
        const tracing = tracingChannel('late');
        const promise = Promise.resolve();
        const log = [tracing.tracePromise(() => promise) === promise];
        log.push(tracing.traceCallback((callback) => callback === Date, 0, {}, null, Date));
        tracing.subscribe({ asyncEnd: () => log.push('heard') });
        await new Promise(setImmediate);
        return log;
      },
      [true, true],
    );

    parity(
      'gives each traced call a default context of its own',
      async ({ tracingChannel }) => {
        const tracing = tracingChannel('fresh');
        const contexts = [];
        tracing.start.subscribe((context) => contexts.push(context));
        for (const n of [1, 4]) {
          tracing.traceSync(() => n);
          await tracing.tracePromise(async () => n + 1);
          tracing.traceCallback((done) => done(null, n + 2), -1, undefined, null, Date);
        }
        return contexts.map(({ result }) => result);
      },
      [1, 2, 3, 4, 5, 6],
    );

    parity(
      'hands back a thenable itself, and still traces it',
      async ({ tracingChannel }) => {
        const tracing = tracingChannel('thenable');
        const log = [];
        tracing.asyncEnd.subscribe(({ result, error }) => log.push(result ?? error));
        class Reply extends Promise {}
        const failing = { then: (_, reject) => setImmediate(reject, 'fault') };
        const kept = [];
        for (const thenable of [Reply.resolve('body'), failing]) {
          const returned = tracing.tracePromise(() => thenable, {});
          kept.push(returned === thenable);
          await new Promise((resolve) => returned.then(resolve, resolve));
        }
        return [kept, log];
      },
      [
        [true, true],
        ['body', 'fault'],
      ],
    );

    parity(
      'warns when tracePromise() gets no thenable, and returns the value',
      async ({ tracingChannel }) => {
        const tracing = tracingChannel('plain');
        const log = [];
        process.once('warning', ({ message }) => log.push(/'compute'/.test(message)));
        tracing.subscribe({ asyncStart: () => log.push('asyncStart') });
        const compute = () => 5;
        log.push(tracing.tracePromise(compute, {}) === 5);
        await new Promise(setImmediate);
        return log;
      },
      [true, true],
    );

    parity(
      "enters asyncStart's stores when a promise settles",
      async ({ tracingChannel, AsyncLocalStorage }) => {
        const tracing = tracingChannel('settling');
        const storage = new AsyncLocalStorage();
        let seen;
        tracing.asyncStart.bindStore(storage, ({ result }) => result);
        tracing.asyncEnd.subscribe(() => (seen = storage.getStore()));
        await tracing.tracePromise(async () => 'value', {});
        return [seen, storage.getStore()];
      },
      ['value', undefined],
    );

    parity(
      "passes on a traced callback's this, stores and result",
      ({ tracingChannel, AsyncLocalStorage }) => {
        const tracing = tracingChannel('passing');
        const storage = new AsyncLocalStorage();
        tracing.asyncStart.bindStore(storage, ({ result }) => result);
        let seen;
        function callback() {
          seen = [this, storage.getStore()];
          return 'result';
        }
        const work = (done) => done.call('this', null, 'value');
        return [tracing.traceCallback(work, -1, {}, null, callback), seen];
      },
      ['result', ['this', 'value']],
    );

    parity(
      'publishes around a bounded run or scope',
      ({ boundedChannel, BoundedChannel, channel, AsyncLocalStorage }) => {
        const bounded = boundedChannel('bounded');
        const storage = new AsyncLocalStorage();
        const log = [bounded instanceof BoundedChannel, bounded.hasSubscribers, bounded.end.name];
        const note = (what) => log.push(`${what} ${storage.getStore()}`);
        const handlers = { start: () => note('start'), end: () => note('end') };
        bounded.subscribe(handlers);
        bounded.start.bindStore(storage, ({ id }) => id);
        log.push(bounded.run({ id: 1 }, Array.prototype.concat, ['this'], 'arg'));
        assert.throws(() => bounded.run({ id: 2 }, assert.fail));
        const { start } = bounded;
        const scope = new BoundedChannel({ start, end: channel(bounded.end.name) }).withScope({
          id: 3,
        });
        note('inside');
        scope[Symbol.dispose]();
        scope[Symbol.dispose]();
        note('outside');
        assert.throws(() => boundedChannel(null), { code: 'ERR_INVALID_ARG_TYPE' });
        return [...log, bounded.unsubscribe(handlers), bounded.unsubscribe(handlers)];
      },
      [
        ...[true, false, 'tracing:bounded:end', 'start 1', 'end 1', ['this', 'arg']],
        ...['start 2', 'end 2', 'start 3', 'inside 3', 'end 3', 'outside undefined', true, false],
      ],
    );
  });
});
