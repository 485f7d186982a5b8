'use strict';

const assert = require('node:assert');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const actx = require('actx');
const { runProgram } = require('../support/program');

const sourceOf = (body) => `
  const { parentPort, workerData } = require('node:worker_threads');
  (${body})(require(${JSON.stringify(require.resolve('actx'))}), parentPort, workerData);`;

/** Runs `body(actx, parentPort, workerData)` in a worker. */
const startWorker = (body, workerData) => new Worker(sourceOf(body), { eval: true, workerData });

/** Runs a worker while this thread is blocked, so that nothing is taken off the queue meanwhile. */
async function whileBlocked(body) {
  const flag = new Int32Array(new SharedArrayBuffer(4));
  const finish = (flag) => Atomics.store(flag, 0, 1) && Atomics.notify(flag, 0);
  const worker = startWorker(`(actx, _, flag) => ((${body})(actx), (${finish})(flag))`, flag);
  await new Promise(process.nextTick);
  Atomics.wait(flag, 0, 0, 30_000);
  await once(worker, 'exit');
}

describe('observe() with threads', () => {
  let observer, log;
  const observe = (pattern, options) => {
    log = [];
    const listener = (message, name, threadId) => log.push({ message, name, threadId });
    observer = actx.observe(pattern, listener, { threads: true, ...options });
  };
  const messages = () => log.map(({ message }) => message);
  afterEach(() => observer?.stop());

  it('hears each thread in order, says which, and has everything by its exit', async () => {
    observe('job.*');
    const publish = ({ channel }) => {
      for (let n = 0; n < 3000; n++) channel(`job.${n % 3}`).publish(n);
      channel('other').publish('unheard');
    };
    publish(actx);
    const workers = [startWorker(publish), startWorker(publish)];
    const threadIds = [0, ...workers.map(({ threadId }) => threadId)];
    await Promise.all(workers.map((worker) => once(worker, 'exit')));
    for (const threadId of threadIds) {
      assert.deepStrictEqual(
        log.filter((entry) => entry.threadId === threadId),
        Array.from({ length: 3000 }, (_, n) => ({ message: n, name: `job.${n % 3}`, threadId })),
      );
    }
  });

  it("sends structured clones under intact names, from Node's channels too", async () => {
    observe('clone*');
    await whileBlocked(() => {
      const message = { map: new Map([[1n, new Date(5)]]), bytes: new Uint8Array([1, 2]) };
      require('node:diagnostics_channel').channel('clone\0"\ud800').publish(message);
      message.map.clear();
    });
    const sent = { map: new Map([[1n, new Date(5)]]), bytes: new Uint8Array([1, 2]) };
    assert.deepStrictEqual([log[0].name, messages()], ['clone\0"\ud800', [sent]]);
  });

  it('subscribes on a running thread by the time it is ready, and leaves when stopped', async () => {
    const worker = startWorker(({ channel }, port) => {
      const running = channel('running');
      port.on('message', () => setImmediate(() => port.postMessage(running.hasSubscribers)));
    });
    const isSubscribed = async () => (worker.postMessage(0), (await once(worker, 'message'))[0]);
    try {
      assert.strictEqual(await isSubscribed(), false);
      observe('running');
      await observer.ready;
      assert.strictEqual(await isSubscribed(), true);
      const row = actx.listChannels().find(({ name }) => name === 'running');
      assert.deepStrictEqual([row.subscribers, row.subscribersElsewhere], [1, 1]);
      observer.stop();
      // The first question may be answered in the turn that brings the news.
      await isSubscribed();
      assert.strictEqual(await isSubscribed(), false);
    } finally {
      await worker.terminate();
    }
  });

  it('is not ready while a thread is blocked, and is once that thread has ended', async () => {
    const worker = startWorker((_, port) => {
      port.postMessage('blocking');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    });
    await once(worker, 'message');
    observe('blocked');
    const first = await Promise.race([observer.ready, new Promise((r) => setImmediate(r, 'turn'))]);
    await Promise.all([observer.ready, worker.terminate()]);
    assert.strictEqual(first, 'turn');
  });

  it('lets a worker wait until it is ready, and hear the main thread', async () => {
    const worker = startWorker(async ({ observe }, port) => {
      const report = (...args) => (port.postMessage(args), port.close());
      await observe('down', report, { threads: true }).ready;
      port.on('message', Date).postMessage('ready');
    });
    await once(worker, 'message');
    actx.channel('down').publish('hello');
    const [heard] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    assert.deepStrictEqual(heard, [['hello', 'down', 0]]);
  });

  it('counts exactly what did not fit or could not be cloned', async () => {
    const losses = [];
    observe('lossy', { maxMessages: 10, maxBytes: 10_000, onDrop: (lost) => losses.push(lost) });
    await whileBlocked(({ channel }) => {
      const getter = Object.defineProperty({}, 'x', { enumerable: true, get: () => null.x });
      const uncloneable = [Date, { symbol: Symbol() }, getter, new SharedArrayBuffer(1)];
      for (const message of [...uncloneable, 'x'.repeat(10_000)]) channel('lossy').publish(message);
      for (let n = 0; n < 25; n++) channel('lossy').publish(n);
    });
    assert.deepStrictEqual(messages(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert.deepStrictEqual(losses, [{ dropped: 16, uncloneable: 4 }]);
    observer.stop();
    assert.deepStrictEqual([observer.dropped, observer.uncloneable], [16, 4]);
  });

  it('does not count a message as uncloneable because its worker was terminated', async () => {
    observe('cut');
    const worker = startWorker(({ channel }, port) => {
      channel('cut').publish({
        get endless() {
          for (port.postMessage('cloning'); ;);
        },
      });
    });
    await once(worker, 'message');
    await worker.terminate();
    assert.deepStrictEqual([observer.uncloneable, log], [0, []]);
  });

  it('hears nothing more once its listener has stopped it', async () => {
    const heard = [];
    observer = actx.observe('brief', (n) => heard.push(n) && observer.stop(), { threads: true });
    await whileBlocked(({ channel }) => {
      for (let n = 0; n < 200; n++) channel('brief').publish(n);
    });
    assert.deepStrictEqual(heard, [0]);
  });

  it("sends the plain fields of core's HTTP messages", async () => {
    observe('*', { onDrop() {} });
    const worker = startWorker(async () => {
      const { once } = require('node:events');
      const [http, http2] = [require('node:http'), require('node:http2')];
      const serve = async (module) => {
        const server = module.createServer((_, response) => response.writeHead(418).end());
        await once(server.listen(0, '127.0.0.1'), 'listening');
        return `http://127.0.0.1:${server.address().port}`;
      };
      const origin = await serve(http);
      await once(http.get(`${origin}/http`), 'response');
      await fetch(`${origin}/fetch`, { method: 'PUT' });
      const stream = http2.connect(await serve(http2)).request({ ':path': '/http2' });
      await once(stream, 'response');
      process.exit();
    });
    await once(worker, 'exit');
    const first = (name) => log.find((entry) => entry.name === name)?.message;
    const get = { method: 'GET', path: '/http' };
    assert.deepStrictEqual(first('http.server.request.start'), get);
    assert.deepStrictEqual(first('http.server.response.finish'), { ...get, status: 418 });
    assert.deepStrictEqual(first('http.client.response.finish'), { ...get, status: 418 });
    const put = { method: 'PUT', path: '/fetch', status: 418 };
    assert.deepStrictEqual(first('undici:request:headers'), put);
    if (first('http2.client.stream.created') === undefined) return;
    for (const side of ['client', 'server']) {
      const fields = { method: 'GET', path: '/http2', status: 418 };
      assert.deepStrictEqual(first(`http2.${side}.stream.finish`), fields);
    }
  });

  it('delivers under no context, reports faults, and lets the process end', async () => {
    const publish = sourceOf(({ channel }) => [1, 2, Date].forEach((n) => channel('n').publish(n)));
    const log = await runProgram(
      ({ observe, AsyncLocalStorage }, source) => {
        const { Worker } = require('node:worker_threads');
        const ours = new AsyncLocalStorage();
        const nodes = new (require('node:async_hooks').AsyncLocalStorage)();
        const log = [];
        process.on('uncaughtException', (error) => log.push(`uncaught ${error}`));
        process.on('warning', ({ code }) => log.push(String(code)));
        const listener = (n) => {
          log.push(`heard ${n} ${ours.getStore()} ${nodes.getStore()}`);
          ours.enterWith('leak');
          throw n;
        };
        ours.enterWith('request');
        nodes.run('request', () => {
          new Worker(source, { eval: true });
          observe('n', listener, { threads: true });
        });
        return log;
      },
      { args: [publish] },
    );
    const heard = ['heard 1 undefined undefined', 'heard 2 undefined undefined'];
    assert.deepStrictEqual(log.sort(), [
      'ACTX_MESSAGES_LOST',
      ...heard,
      'uncaught 1',
      'uncaught 2',
    ]);
  });

  it('survives workers that are terminated while they publish and observe', async () => {
    let count = 0;
    observer = actx.observe('storm', () => count++, {
      threads: true,
      maxMessages: 500,
      onDrop() {},
    });
    const storm = ({ channel, observe }, port) => {
      observe('sto*', () => {}, { threads: true, maxMessages: 500, onDrop() {} });
      (function publishMore() {
        for (let n = 0; n < 200; n++) channel('storm').publish({ n });
        port.postMessage('published');
        setImmediate(publishMore);
      })();
    };
    for (let round = 0; round < 4; round++) {
      const workers = [startWorker(storm), startWorker(storm)];
      await Promise.all(workers.map((worker) => once(worker, 'message')));
      await Promise.all(workers.map((worker) => worker.terminate()));
    }
    assert(count + observer.dropped >= 8 * 200);
  });
});
