'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

/** Runs `body` in a fresh process, with a storage and a bound emitter. */
function check(title, body) {
  const program = `(api) => {
    const { EventEmitter } = require('node:events');
    const tools = { storage: new api.AsyncLocalStorage(), emitter: api.bindEmitter(new EventEmitter()) };
    return (${body})({ ...api, ...tools, EventEmitter });
  }`;
  it(title, async () => assert.strictEqual(await runProgram(program), undefined));
}

describe('bindEmitter', () => {
  check('runs each listener where it was added', ({ storage, emitter }) => {
    const builtin = new (require('node:async_hooks').AsyncLocalStorage)();
    const seen = [];
    function listener(...args) {
      assert.deepStrictEqual([this, ...args], [emitter, 1, 2]);
      assert.strictEqual(builtin.getStore(), storage.getStore());
      seen.push(storage.getStore());
    }
    for (const name of ['on', 'addListener', 'once', 'prependListener', 'prependOnceListener']) {
      const result = storage.run(name, () => builtin.run(name, () => emitter[name]('e', listener)));
      assert.strictEqual(result, emitter);
    }
    emitter.on('e', listener);
    storage.run('emit', () => {
      emitter.emit('e', 1, 2);
      emitter.emit('e', 1, 2);
      assert.strictEqual(storage.getStore(), 'emit');
    });
    assert.deepStrictEqual(seen, [
      ...['prependOnceListener', 'prependListener', 'on', 'addListener', 'once', undefined],
      ...['prependListener', 'on', 'addListener', undefined],
    ]);
  });

  check('otherwise behaves as an unbound emitter does', ({ bindEmitter, EventEmitter }) => {
    const fc = require('fast-check');
    const methods = [
      'on',
      'once',
      'prependListener',
      'prependOnceListener',
      'off',
      'removeListener',
    ];
    const step = fc.tuple(
      fc.constantFrom(...methods, 'emit', 'removeAllListeners', 'offRaw'),
      fc.constantFrom('a', Symbol.for('b')),
      fc.nat(2),
    );
    function play(emitter, steps) {
      const log = [];
      const listeners = [0, 1, 2].map((id) => () => log.push(id));
      const idOf = (listener) => listeners.indexOf(listener.listener ?? listener);
      emitter.on('removeListener', (type, listener) => log.push(['removed', type, idOf(listener)]));
      emitter.on('newListener', (type, listener) => log.push([type, listeners.indexOf(listener)]));
      for (const [method, type, id] of steps) {
        if (method === 'offRaw')
          emitter.off(type, emitter.rawListeners(type).at(-1) ?? listeners[id]);
        else emitter[method](type, listeners[id]);
        log.push(emitter.listeners(type).map((listener) => listeners.indexOf(listener)));
        log.push(emitter.listenerCount(type, listeners[id]));
      }
      return log;
    }
    const fresh = () => new EventEmitter().setMaxListeners(0);
    const agree = (steps) =>
      assert.deepStrictEqual(play(bindEmitter(fresh()), steps), play(fresh(), steps));
    fc.assert(fc.property(fc.array(step, { maxLength: 30, size: 'max' }), agree), {
      seed: 1,
      numRuns: 500,
    });
  });

  check(
    'leaves earlier listeners, and binds only once',
    ({ storage, bindEmitter, EventEmitter }) => {
      const emitter = new EventEmitter();
      const keys = Object.keys(emitter);
      const seen = [];
      const listener = () => seen.push(storage.getStore());
      storage.run('earlier', () => emitter.on('e', listener));
      const { on } = bindEmitter(emitter);
      assert.strictEqual(bindEmitter(emitter).on, on);
      assert.deepStrictEqual(Object.keys(emitter), keys);
      storage.run('emit', () => emitter.emit('e'));
      emitter.off('e', listener).emit('e');
      assert.deepStrictEqual(seen, ['emit']);
    },
  );

  check('passes on what a listener throws or rejects with', async ({ emitter, ...api }) => {
    emitter.once('e', () => assert.fail('thrown'));
    assert.throws(() => emitter.emit('e'), /thrown/);
    const capturing = api.bindEmitter(new api.EventEmitter({ captureRejections: true }));
    capturing.on('e', () => Promise.reject(new Error('rejected'))).emit('e');
    await assert.rejects(api.EventEmitter.once(capturing, 'never'), /rejected/);
  });

  check('lets go of the context of a listener that is removed', async ({ storage, emitter }) => {
    const listener = () => {};
    const removals = [
      () => emitter.off('e', listener),
      () => emitter.emit('e'),
      () => emitter.removeAllListeners('e'),
      () => emitter.removeAllListeners(),
    ];
    for (const remove of removals) {
      const store = storage.run({}, () => {
        emitter.once('e', listener);
        return new WeakRef(storage.getStore());
      });
      remove();
      await new Promise(setImmediate);
      globalThis.gc();
      assert.strictEqual(store.deref(), undefined, String(remove));
    }
  });

  check(
    "works inside and outside OpenTelemetry's binding",
    ({ storage, bindEmitter, EventEmitter }) => {
      const { ROOT_CONTEXT } = require('@opentelemetry/api');
      const { AsyncLocalStorageContextManager } = require('@opentelemetry/context-async-hooks');
      const traced = (emitter) => new AsyncLocalStorageContextManager().bind(ROOT_CONTEXT, emitter);
      for (const emitter of [
        bindEmitter(traced(new EventEmitter())),
        traced(bindEmitter(new EventEmitter())),
      ]) {
        const seen = [];
        const [kept, removed] = [0, 1].map(() => () => seen.push(storage.getStore()));
        storage.run('added', () => emitter.once('e', kept).on('e', removed).off('e', removed));
        emitter.emit('e');
        assert.deepStrictEqual([seen, emitter.listenerCount('e')], [['added'], 0]);
      }
    },
  );

  check("carries a store into a request's and an upgraded socket's events", async (api) => {
    const { once } = api.EventEmitter;
    const seen = [];
    const watch = (name, stream, done) =>
      api.storage.run(name, () => {
        api.bindEmitter(stream);
        for (const event of ['data', 'end'])
          stream.on(event, () => seen.push(api.storage.getStore()));
        stream.on('end', done);
      });
    const server = require('node:http').createServer((request, response) => {
      watch('request', request, () => response.end());
      response.flushHeaders();
    });
    server.on('upgrade', (_, socket) => {
      watch('socket', socket, () => socket.end());
      socket.write('HTTP/1.1 101 Switching\r\n\r\n');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    for (const headers of ['Content-Length: 2', 'Connection: upgrade\r\nUpgrade: test']) {
      const client = require('node:net').connect(server.address().port, '127.0.0.1');
      client.write(`POST / HTTP/1.1\r\nHost: test\r\n${headers}\r\n\r\n`);
      await once(client, 'data');
      await once(client.end('ab'), 'close');
    }
    server.close();
    assert.deepStrictEqual(seen, ['request', 'request', 'socket', 'socket']);
  });

  check('refuses what is not an emitter or a listener', ({ bindEmitter, emitter }) => {
    const code = 'ERR_INVALID_ARG_TYPE';
    for (const value of [undefined, null, 1, {}, new EventTarget()]) {
      assert.throws(() => bindEmitter(value), { code, message: /"emitter"/ });
    }
    for (const name of ['on', 'once', 'off']) assert.throws(() => emitter[name]('e', 1), { code });
  });
});
