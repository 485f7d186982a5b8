'use strict';
// A store must reach nothing but the work that was started under it.

const { inOneProcess, parity } = require('../support/parity');

/** Sends three requests down one connection. Each handler notes what it finds, and enters its URL. */
async function requestsOnOneConnection({ AsyncLocalStorage }, { pipelined, enterIn }) {
  const { listen } = require('../fixtures/probes');
  const user = new AsyncLocalStorage();
  const seen = { atStart: [], later: [] };
  const server = require('node:http').createServer((request, response) => {
    seen.atStart.push(user.getStore());
    const enter = () => {
      user.enterWith(request.url);
      setImmediate(() => response.end(String(seen.later.push(user.getStore()))));
    };
    if (enterIn === 'handler') enter();
    else request.once(enterIn, enter);
    request.resume();
  });
  const socket = require('node:net').connect(await listen(server), '127.0.0.1');
  const requests = ['/1', '/2', '/3'].map(
    (url) =>
      `POST ${url} HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\n${url === '/3' ? 'Connection: close\r\n' : ''}\r\nx`,
  );
  socket.write(requests.splice(0, pipelined ? 3 : 1).join(''));
  socket.on('data', () => requests.length > 0 && socket.write(requests.shift()));
  await require('node:events').once(socket, 'close');
  server.close();
  return seen;
}

/** The first use of any storage in the process is an enterWith() in one of two sibling callbacks. */
function firstEntryIn({ AsyncLocalStorage }, queue, isStorageOlder) {
  let storage = isStorageOlder ? new AsyncLocalStorage() : undefined;
  const seen = {};
  const schedule = {
    then: (callback) => Promise.resolve().then(callback),
    await: async (callback) => callback(await 0),
    microtask: queueMicrotask,
    tick: process.nextTick,
    immediate: setImmediate,
    timeout: setTimeout,
  }[queue];
  schedule(() => {
    storage ??= new AsyncLocalStorage();
    storage.enterWith('first');
    schedule(() => (seen.child = storage.getStore()));
  });
  schedule(() => (seen.sibling = storage.getStore()));
  process.on('exit', () => (seen.atExit = storage.getStore()));
  return seen;
}

describe('enterWith()', () => {
  inOneProcess((parity) => {
    for (const pipelined of [false, true]) {
      for (const enterIn of ['handler', 'data', 'end']) {
        parity(
          `in a request's ${enterIn} callback misses the next ${pipelined ? 'pipelined' : 'keep-alive'} request`,
          requestsOnOneConnection,
          { atStart: [undefined, undefined, undefined], later: ['/1', '/2', '/3'] },
          { args: [{ pipelined, enterIn }] },
        );
      }
    }

    parity(
      'misses the next callback of the same resource',
      async ({ AsyncLocalStorage, AsyncResource }) => {
        const { listen } = require('../fixtures/probes');
        const net = require('node:net');
        const storage = new AsyncLocalStorage();
        const sources = {
          interval(callback) {
            const interval = setInterval(() => callback() && clearInterval(interval), 1);
          },
          resource(callback) {
            const bound = AsyncResource.bind(callback);
            setImmediate(() => bound() || bound());
          },
          snapshot(callback) {
            const run = AsyncLocalStorage.snapshot();
            setImmediate(() => run(callback) || run(callback));
          },
          port(callback) {
            const { port1, port2 } = new MessageChannel();
            port1.on('message', () => callback() && port1.close());
            port2.postMessage(1);
            port2.postMessage(2);
          },
          async socket(callback) {
            const server = net.createServer((socket) => socket.pipe(socket));
            const socket = net.connect(await listen(server), '127.0.0.1');
            socket.on('data', () =>
              callback() ? socket.end(() => server.close()) : socket.write('2'),
            );
            socket.write('1');
          },
        };
        const seen = {};
        for (const [name, source] of Object.entries(sources)) {
          let calls = 0;
          seen[name] = await new Promise((resolve) =>
            storage.run('creator', source, () => {
              if (++calls === 2) resolve(storage.getStore());
              storage.enterWith('entered');
              return calls === 2;
            }),
          );
        }
        return seen;
      },
      {
        interval: 'creator',
        resource: 'creator',
        snapshot: 'creator',
        port: 'creator',
        socket: 'creator',
      },
    );

    parity(
      'inside a bound function misses its caller',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const bound = AsyncLocalStorage.bind(() => storage.enterWith('entered'));
        bound();
        return [storage.getStore(), storage.run('caller', () => (bound(), storage.getStore()))];
      },
      [undefined, 'caller'],
    );

    parity(
      "reaches an async function's caller only before the first await",
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        await (async () => {
          storage.enterWith('before');
          await 0;
          storage.enterWith('after');
        })();
        return storage.getStore();
      },
      'before',
    );

    parity(
      "in a thenable misses the promise's other callbacks",
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const read = () => storage.getStore();
        const thenable = { then: (resolve) => resolve(storage.enterWith('entered')) };
        return storage.run('request', async () => {
          const sibling = Promise.resolve().then().then(read);
          await thenable;
          return [
            read(),
            await sibling,
            await Promise.resolve()
              .then(() => thenable)
              .then(read),
          ];
        });
      },
      ['request', 'request', 'request'],
    );

    parity(
      'misses the next stream of an HTTP/2 session',
      async ({ AsyncLocalStorage }) => {
        const http2 = require('node:http2');
        const user = new AsyncLocalStorage();
        const atStart = [];
        const server = http2.createServer((request, response) => {
          atStart.push(user.getStore());
          user.enterWith(request.url);
          response.end();
        });
        const port = await require('../fixtures/probes').listen(server);
        const session = http2.connect(`http://127.0.0.1:${port}`);
        const get = () => session.request().toArray();
        await Promise.all([get(), get()]).then(get);
        session.close();
        server.close();
        return atStart;
      },
      [undefined, undefined, undefined],
    );
  });

  for (const queue of ['then', 'await', 'microtask', 'tick', 'immediate', 'timeout']) {
    for (const isStorageOlder of queue === 'then' || queue === 'await' ? [true, false] : [false]) {
      parity(
        `as the first use of ${isStorageOlder ? 'an older' : 'a new'} storage stays in its ${queue} callback`,
        firstEntryIn,
        { child: 'first', sibling: undefined, atExit: undefined },
        { args: [queue, isStorageOlder] },
      );
    }
  }

  parity(
    'as the first use, after an await, misses the awaiting caller',
    async ({ AsyncLocalStorage }) => {
      const session = new AsyncLocalStorage();
      const inside = await (async () => {
        await 0;
        session.enterWith('signed in');
        await 0;
        return session.getStore();
      })();
      return { inside, caller: session.getStore() };
    },
    { inside: 'signed in', caller: undefined },
  );

  parity(
    'in the main script misses what was scheduled before it',
    ({ AsyncLocalStorage }) => {
      const storage = new AsyncLocalStorage();
      const seen = {};
      const note = (name) => () => (seen[name] = storage.getStore());
      Promise.resolve().then(note('then'));
      queueMicrotask(note('microtask'));
      process.nextTick(note('tick'));
      setTimeout(note('timeout'));
      require('node:fs').stat('.', note('fs'));
      storage.enterWith('main');
      setImmediate(note('later'));
      return seen;
    },
    {
      then: undefined,
      microtask: undefined,
      tick: undefined,
      timeout: undefined,
      fs: undefined,
      later: 'main',
    },
  );

  parity(
    'misses later callbacks that have no resource',
    ({ AsyncLocalStorage }) => {
      const storage = new AsyncLocalStorage();
      const seen = {};
      const noteAndEnter = (name) => () => {
        seen[name] = storage.getStore();
        storage.enterWith(name);
      };
      globalThis.registry = new FinalizationRegistry(noteAndEnter('finalizer'));
      globalThis.registry.register({});
      process.on('beforeExit', noteAndEnter('beforeExit')).on('exit', noteAndEnter('exit'));
      const poll = setInterval(
        () => ('finalizer' in seen ? clearInterval(poll) : globalThis.gc()),
        1,
      );
      storage.enterWith('main');
      return seen;
    },
    { finalizer: undefined, beforeExit: undefined, exit: undefined },
  );
});

describe('shared things', () => {
  inOneProcess((parity) => {
    parity(
      'a thenable sees the store of the code that handed it over',
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const ways = {
          await: async (query) => await query,
          return: async (query) => query,
          returnLater: async (query) => (await 0, query),
          resolve: (query) => Promise.resolve(query),
          executor: (query) => new Promise((resolve) => resolve(query)),
          then: (query) => Promise.resolve().then(() => query),
          catch: (query) => Promise.reject().catch(() => query),
          race: (query) => Promise.race([query]),
          nested: (query) => Promise.resolve({ then: (resolve) => resolve(query) }),
          yield: async (query) =>
            (
              await (async function* () {
                yield query;
              })().next()
            ).value,
        };
        const query = { then: (resolve) => resolve(storage.getStore()) };
        return Promise.all(
          Object.entries(ways).map(([name, way]) => storage.run(name, way, query)),
        );
      },
      [
        'await',
        'return',
        'returnLater',
        'resolve',
        'executor',
        'then',
        'catch',
        'race',
        'nested',
        'yield',
      ],
    );

    parity(
      "a thenable sees the resolver's store, not the promise's",
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        let resolve;
        const promise = storage.run('creator', () => new Promise((r) => (resolve = r)));
        storage.run('resolver', resolve, { then: (done) => done(storage.getStore()) });
        return promise;
      },
      'resolver',
    );

    parity(
      'a thenable sees what the callback that returned it had entered',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const query = { then: (resolve) => resolve(storage.getStore()) };
        return Promise.resolve().then(() => (storage.enterWith('entered'), query));
      },
      'entered',
    );

    parity(
      'each waiter on one promise keeps its own store',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const cached = storage.run('first', () => new Promise((resolve) => setImmediate(resolve)));
        const wait = async () => (await cached, storage.getStore());
        return Promise.all([
          storage.run('a', wait),
          wait(),
          storage.run('b', () => cached.then(() => storage.getStore())),
        ]);
      },
      ['a', undefined, 'b'],
    );

    parity(
      "a generator runs in its caller's store until it awaits",
      async ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        async function* stores() {
          for (;;)
            yield [storage.getStore(), await Promise.resolve().then(() => storage.getStore())];
        }
        const generator = storage.run('creator', stores);
        const next = async (name) => (await storage.run(name, () => generator.next())).value;
        return [await next('a'), await next('b')];
      },
      [
        ['a', 'a'],
        ['b', 'b'],
      ],
    );

    parity(
      "a listener runs in the emitter's caller's store",
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const seen = [];
        const note = () => seen.push(storage.getStore());
        const [emitter, target] = [new (require('node:events'))(), new EventTarget()];
        storage.run('listener', () => {
          emitter.on('event', note);
          target.addEventListener('event', note);
        });
        storage.run(
          'caller',
          () => emitter.emit('event') && target.dispatchEvent(new Event('event')),
        );
        return seen;
      },
      ['caller', 'caller'],
    );

    parity(
      'a finished timer that is refreshed takes the new store',
      ({ AsyncLocalStorage }) => {
        const storage = new AsyncLocalStorage();
        const seen = [];
        return new Promise((resolve) => {
          const timer = storage.run('first', setTimeout, () => {
            if (seen.push(storage.getStore()) === 2) resolve(seen);
            else setImmediate(() => storage.run('second', () => timer.refresh()));
          });
        });
      },
      ['first', 'second'],
    );

    parity(
      'requests that reuse a client socket keep their own stores',
      async ({ AsyncLocalStorage }) => {
        const http = require('node:http');
        const storage = new AsyncLocalStorage();
        const server = http.createServer((_request, response) => response.end('body'));
        const port = await require('../fixtures/probes').listen(server);
        const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
        const get = (name) =>
          new Promise((resolve) =>
            storage.run(name, http.get, { host: '127.0.0.1', port, agent }, (response) => {
              const atResponse = storage.getStore();
              response.resume().on('end', () => resolve(atResponse + storage.getStore()));
            }),
          );
        const queued = await Promise.all(['a', 'b', 'c'].map(get));
        const afterIdle = await get('d');
        agent.destroy();
        server.close();
        return [...queued, afterIdle];
      },
      ['aa', 'bb', 'cc', 'dd'],
    );

    parity(
      'calls that share an HTTP/2 session keep their own stores',
      async ({ AsyncLocalStorage }) => {
        const http2 = require('node:http2');
        const { once } = require('node:events');
        const call = new AsyncLocalStorage();
        const streams = [];
        const server = http2.createServer().on('stream', (stream) => {
          stream.respond({}, { waitForTrailers: true });
          streams.push(once(stream.end('body'), 'wantTrailers').then(() => stream));
        });
        const port = await require('../fixtures/probes').listen(server);
        const session = call.run('opener', http2.connect, `http://127.0.0.1:${port}`);
        await once(session, 'connect');
        const request = () =>
          new Promise((resolve) => {
            const seen = {};
            const stream = session.request().on('close', () => resolve(seen));
            for (const event of ['response', 'end'])
              stream.on(event, () => (seen[event] = call.getStore()));
            // The trailers come in a read of their own.
            stream.once('data', () =>
              streams.shift().then((far) => far.sendTrailers({ status: 'ok' })),
            );
          });
        const seen = await Promise.all(['a', 'b'].map((name) => call.run(name, request)));
        session.close();
        server.close();
        return seen;
      },
      [
        { response: 'a', end: 'a' },
        { response: 'b', end: 'b' },
      ],
    );

    parity(
      "stream.finished() calls back in its caller's store",
      ({ AsyncLocalStorage }) => {
        const { PassThrough, finished } = require('node:stream');
        const storage = new AsyncLocalStorage();
        return Promise.all(
          ['end', 'destroy'].map(
            (method) =>
              new Promise((resolve) => {
                const stream = new PassThrough().resume();
                storage.run('watcher', finished, stream, () => resolve(storage.getStore()));
                setImmediate(() => storage.run('other', () => stream[method]()));
              }),
          ),
        );
      },
      ['watcher', 'watcher'],
    );

    parity(
      'frozen promises and resources keep the store',
      async ({ AsyncLocalStorage, AsyncResource }) => {
        const storage = new AsyncLocalStorage();
        const read = () => storage.getStore();
        return storage.run('store', async () => {
          const resource = Object.freeze(new AsyncResource('Frozen'));
          await Object.freeze(new Promise((resolve) => setImmediate(resolve)));
          return [
            read(),
            await Object.freeze(Promise.resolve().then(read)),
            resource.runInAsyncScope(read),
          ];
        });
      },
      ['store', 'store', 'store'],
    );
  });

  parity(
    'vm contexts made before and after the first storage carry the store',
    ({ AsyncLocalStorage }) => {
      const vm = require('node:vm');
      const early = vm.createContext();
      const storage = new AsyncLocalStorage();
      const source = `async (read, sleep) => [await Promise.resolve().then(read), read(await sleep()), await { then: (r) => r(read()) }].join()`;
      const run = (context) =>
        vm.runInContext(source, context)(
          () => storage.getStore(),
          require('../fixtures/probes').nextTurn,
        );
      return Promise.all([
        storage.run('early', run, early),
        storage.run('late', run, vm.createContext()),
      ]);
    },
    ['early,early,early', 'late,late,late'],
  );
});
