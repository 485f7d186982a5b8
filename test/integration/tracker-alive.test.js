'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe('tracker.alive()', () => {
  it('gives a timer its id, trigger, age, delay and request', () =>
    runProgram(async ({ createTracker, labelRequests, AsyncLocalStorage, executionAsyncId }) => {
      const storage = new AsyncLocalStorage();
      labelRequests(storage, (store) => store.route);
      const tracker = createTracker().start();
      const earliest = performance.now();
      const timer = storage.run({ route: 'GET /a' }, () => setTimeout(() => {}, 60_000));
      const interval = setInterval(() => {}, 500).unref();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      const [{ age, ...first }, second] = tracker.alive().filter((row) => row.type === 'Timeout');
      assert.ok(age >= 19 && age <= performance.now() - earliest, `${age}`);
      assert.deepStrictEqual(first, {
        id: Number(timer),
        type: 'Timeout',
        triggerId: executionAsyncId(),
        label: 'GET /a',
        holdsLoop: true,
        detail: '60000 ms',
        stack: undefined,
      });
      assert.deepStrictEqual(
        [second.id, second.label, second.holdsLoop, second.detail],
        [Number(interval), undefined, false, 'every 500 ms'],
      );
      clearTimeout(timer);
    }));

  it('drops timers and immediates that were cleared or have fired, though still referenced', () =>
    runProgram(async ({ createTracker }) => {
      const tracker = createTracker().start();
      const ids = () => tracker.alive().flatMap((row) => (row.type === 'Timeout' ? row.id : []));
      const cleared = setTimeout(() => {}, 60_000);
      const immediate = setImmediate(() => {});
      assert.strictEqual(tracker.stats().Immediate.alive, 1);
      clearTimeout(cleared);
      clearImmediate(immediate);
      assert.strictEqual(tracker.stats().Immediate.alive, 0);
      let fired;
      await new Promise((resolve) => (fired = setTimeout(resolve, 1)));
      fired.refresh();
      assert.deepStrictEqual(ids(), [Number(fired)]);
      clearTimeout(fired);
      assert.deepStrictEqual(ids(), []);
    }));

  it('follows handles from opening to closing, with their addresses and paths', () =>
    runProgram(async ({ createTracker }) => {
      const { once } = require('node:events');
      const fs = require('node:fs');
      const net = require('node:net');
      const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/actx-`);
      const tracker = createTracker().start();
      const server = net.createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
      await once(server, 'listening');
      const local = net.createServer().listen(`${folder}/socket`).unref();
      const client = net.connect(server.address().port, '127.0.0.1').resume();
      const udp = require('node:dgram').createSocket('udp4').bind(0, '127.0.0.1');
      await Promise.all([
        once(server, 'connection'),
        once(client, 'connect'),
        once(udp, 'listening'),
      ]);
      const watcher = fs.watch(folder);
      fs.watchFile(`${folder}/file`, () => {});
      const child = require('node:child_process').spawn('sleep', ['60'], { stdio: 'ignore' });
      const file = await fs.promises.open(process.execPath);

      const list = () =>
        tracker
          .alive()
          .filter((row) => row.id > 0 && row.detail !== undefined)
          .map((row) => `${row.type} ${row.holdsLoop} ${row.detail}`)
          .sort();
      const [near, far] = [client.localPort, client.remotePort].map((port) => `127.0.0.1:${port}`);
      const expected = [
        `FILEHANDLE false fd ${file.fd}`,
        `FSEVENTWRAP true ${folder}`,
        `PIPESERVERWRAP false ${folder}/socket`,
        `PROCESSWRAP true sleep (pid ${child.pid})`,
        `STATWATCHER true ${folder}/file`,
        `TCPSERVERWRAP true ${far}`,
        `TCPWRAP true ${near} -> ${far}`,
        `TCPWRAP true ${far} -> ${near}`,
        `UDPWRAP true 127.0.0.1:${udp.address().port}`,
      ];
      const found = list();
      child.kill();
      assert.deepStrictEqual(found, expected.sort());

      for (const handle of [server, local, udp, watcher]) handle.close();
      fs.unwatchFile(`${folder}/file`);
      client.end();
      await Promise.all([
        once(child, 'close'),
        once(server, 'close'),
        once(client, 'close'),
        file.close(),
      ]);
      fs.rmSync(folder, { recursive: true });
      const left = () => tracker.alive().filter((row) => row.id > 0 && row.type !== 'DNSCHANNEL');
      for (let i = 0; i < 500 && left().length > 0; i++) {
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
      assert.deepStrictEqual(left(), []);
    }));

  it('ends requests when they finish, and jobs that were run synchronously', () =>
    runProgram(async ({ createTracker }) => {
      const { promisify } = require('node:util');
      const crypto = require('node:crypto');
      const fs = require('node:fs');
      const tracker = createTracker().start();
      const list = () =>
        tracker.alive().flatMap((row) => (row.id > 0 ? `${row.type} ${row.holdsLoop}` : []));
      crypto.pbkdf2Sync('a', 'b', 1, 8, 'sha256');
      const pending = [
        promisify(fs.stat)('.'),
        fs.promises.stat('.'),
        promisify(crypto.pbkdf2)('a', 'b', 1, 8, 'sha256'),
      ];
      assert.deepStrictEqual(list(), [
        'FSREQCALLBACK true',
        'FSREQPROMISE true',
        'PBKDF2REQUEST true',
      ]);
      await Promise.all([...pending, promisify(require('node:zlib').gzip)('text')]);
      await new Promise((resolve) => setTimeout(resolve, 1));
      assert.deepStrictEqual(list(), []);
    }));

  it('follows HTTP parsers and a socket that an agent reuses', () =>
    runProgram(async ({ createTracker }) => {
      const { once } = require('node:events');
      const http = require('node:http');
      const tracker = createTracker().start();
      const details = (type) =>
        tracker.alive().flatMap((row) => (row.type === type ? [row.detail] : []));
      let during;
      const server = http.createServer((request, response) => {
        during = details('HTTPCLIENTREQUEST');
        response.end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
      for (let i = 0; i < 3; i++) {
        const request = http.get(`http://127.0.0.1:${server.address().port}/a?secret`, { agent });
        request.on('response', (response) => response.resume());
        await once(request, 'close');
        await new Promise(setImmediate);
      }
      globalThis.gc();
      assert.deepStrictEqual(during, ['GET 127.0.0.1/a']);
      assert.deepStrictEqual(details('HTTPCLIENTREQUEST'), []);
      assert.strictEqual(details('HTTPINCOMINGMESSAGE').length, 1);
      assert.strictEqual(details('TCPWRAP').filter((detail) => detail.includes('->')).length, 2);
      assert.strictEqual(tracker.stats().TCPWRAP.alive, 2);
      agent.destroy();
      await once(server.close(), 'close');
      await new Promise((resolve) => setTimeout(resolve, 1));
      assert.deepStrictEqual(details('HTTPINCOMINGMESSAGE'), []);
    }));

  it('follows workers and ports', () =>
    runProgram(async ({ createTracker }) => {
      const { once } = require('node:events');
      const { Worker, MessageChannel } = require('node:worker_threads');
      const tracker = createTracker().start();
      const holding = () => tracker.alive().flatMap((row) => (row.holdsLoop ? row.type : []));
      const { port1 } = new MessageChannel();
      port1.on('message', () => {});
      const worker = new Worker('setInterval(() => {}, 1000)', { eval: true });
      assert.deepStrictEqual(holding(), ['MESSAGEPORT', 'WORKER']);
      port1.close();
      await Promise.all([once(port1, 'close'), worker.terminate()]);
      const left = () => tracker.stats().MESSAGEPORT.alive + tracker.stats().WORKER.alive;
      for (let i = 0; i < 500 && left() > 0; i++) await new Promise((go) => setTimeout(go, 2));
      assert.strictEqual(left(), 0);
    }));

  it('ends an AsyncResource when it is destroyed or collected, and a promise when it is settled or collected', () =>
    runProgram(async ({ createTracker, AsyncResource }) => {
      const tracker = createTracker({ promises: true }).start();
      const resources = Array.from({ length: 3 }, () => new AsyncResource('Job'));
      const resolvers = [];
      const promises = Array.from({ length: 3 }, () => new Promise((go) => resolvers.push(go)));
      const rows = tracker.alive().filter((row) => row.id > 0);
      assert.deepStrictEqual(
        rows.map((row) => row.type).join(),
        'Job,Job,Job,PROMISE,PROMISE,PROMISE',
      );
      resources[0].emitDestroy();
      resolvers[0]();
      for (const list of [resources, resolvers, promises]) list.pop();
      await new Promise(setImmediate);
      globalThis.gc();
      const left = new Set(tracker.alive().map((row) => row.id));
      assert.deepStrictEqual(
        rows.map((row) => left.has(row.id)),
        [false, true, false, false, true, false],
      );
      assert.strictEqual(resources.length + promises.length, 4);
    }));

  it('includes what was open before start(), and lists nothing twice', () =>
    runProgram(async ({ createTracker }) => {
      const { once } = require('node:events');
      const fs = require('node:fs');
      const server = require('node:net').createServer().listen(0, '127.0.0.1');
      await once(server, 'listening');
      const watchers = [fs.watch('lib').unref()];
      const timers = [setTimeout(() => {}, 60_000)];
      const tracker = createTracker().start();
      watchers.push(fs.watch('src'));
      timers.push(setTimeout(() => {}, 50_000));
      const rows = tracker.alive().filter((row) => /Timeout|TCP|FSEVENT|uv_/.test(row.type));
      assert.deepStrictEqual(
        rows.map((row) => [row.id > 0, row.type, row.holdsLoop, row.detail]),
        [
          [false, 'Timeout', true, undefined],
          [false, 'TCPSERVERWRAP', true, `127.0.0.1:${server.address().port}`],
          [false, 'FSEVENTWRAP', false, 'lib'],
          [true, 'FSEVENTWRAP', true, 'src'],
          [true, 'Timeout', true, '50000 ms'],
        ],
      );
      for (const each of [server, ...watchers, ...timers]) each.close();
    }));

  it("survives a resource that borrows one of Node's type names", async () => {
    const types = await runProgram(({ createTracker, AsyncResource }) => {
      const tracker = createTracker({ stacks: 'handles' }).start();
      const names = ['Timeout', 'TCPWRAP', 'WORKER', 'HTTPCLIENTREQUEST', 'ZLIB', 'MESSAGEPORT'];
      globalThis.kept = names.map((name) => new AsyncResource(name));
      return tracker.alive().filter((row) => row.id > 0 && !row.holdsLoop).length;
    });
    assert.strictEqual(types, 6);
  });

  it("lists what can hold the process and nothing else, with only: 'handles'", () =>
    runProgram(async ({ createTracker, AsyncResource }) => {
      const { once } = require('node:events');
      const tracker = createTracker({ only: 'handles', stacks: true }).start();
      const [server, timer] = (function open() {
        process.nextTick(() => {});
        clearTimeout(setTimeout(() => {}, 1));
        const server = require('node:net').createServer().listen(0, '127.0.0.1');
        return [server, setInterval(() => {}, 60_000), new AsyncResource('Job')];
      })();
      await once(server, 'listening');
      const list = () =>
        tracker
          .alive()
          .filter((row) => row.id > 0)
          .map((row) => [row.type, row.stack.some((frame) => frame.function === 'open')]);
      const found = list();
      clearInterval(timer);
      server.close();
      assert.deepStrictEqual(found, [
        ['Timeout', true],
        ['TCPSERVERWRAP', true],
      ]);
      await new Promise((resolve) => setImmediate(setImmediate, resolve));
      assert.deepStrictEqual(list(), []);
    }));

  describe('stacks', () => {
    it('are kept for every resource, without the frames of the hook', () =>
      runProgram(({ createTracker }) => {
        const tracker = createTracker({ stacks: true, promises: true }).start();
        const source =
          '(function make() {\n  process.nextTick(() => {});\n  return new Promise(() => {});\n})()';
        globalThis.kept = require('node:vm').runInThisContext(source, { filename: '/app/a.js' });
        const [tick, promise] = tracker.alive().filter((row) => row.id > 0);
        assert.deepStrictEqual(tick.stack[1], {
          function: 'make',
          file: '/app/a.js',
          line: 2,
          column: 11,
        });
        assert.deepStrictEqual(promise.stack[0], {
          function: 'make',
          file: '/app/a.js',
          line: 3,
          column: 10,
        });
      }));

    it("with 'handles', are kept for what can hold the process, even if Node makes it later", () =>
      runProgram(async ({ createTracker }) => {
        const net = require('node:net');
        const tracker = createTracker({ stacks: 'handles' }).start();
        const made = (function open() {
          setImmediate(() => {});
          return [net.createServer().listen(0, '127.0.0.1'), setInterval(() => {}, 60_000)];
        })();
        const rowOf = (type) => tracker.alive().find((row) => row.type === type);
        assert.strictEqual(rowOf('Immediate').stack, undefined);
        await require('node:events').once(made[0], 'listening');
        for (const type of ['Timeout', 'TCPSERVERWRAP']) {
          assert.ok(
            rowOf(type).stack.some((frame) => frame.function === 'open'),
            type,
          );
        }
        for (const each of made) each.close();
      }));

    it("with 'handles', are left out and counted in a flood of short timers", () =>
      runProgram(({ createTracker }) => {
        const tracker = createTracker({ stacks: 'handles' }).start();
        for (let i = 0; i < 20_000; i++) setTimeout(() => {}, 1);
        setTimeout(() => {}, 1000).unref();
        const timers = tracker.alive().filter((row) => row.type === 'Timeout');
        const without = timers.filter((row) => row.stack === undefined).length;
        assert.ok(without > 0 && without <= 19_000, `${without}`);
        assert.strictEqual(tracker.usage().droppedStacks, without);
        assert.ok(timers.at(-1).stack.length > 0);
      }));
  });
});
