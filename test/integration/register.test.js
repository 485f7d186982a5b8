'use strict';

const assert = require('node:assert');
const path = require('node:path');
const { builtinUsesFrames } = require('../support/parity');
const { runNode, runProgram } = require('../support/program');
const { FLAG, outputOf, bothWays } = require('./fixtures/flag');

const IMPORT_FLAG = ['--import', 'actx/register'];

const underFlag = (body, ...flags) =>
  runProgram(body, { subject: 'builtin', flags: [...flags, ...FLAG] });
const withoutFlag = (body, ...flags) => runProgram(body, { subject: 'builtin', flags });

async function assertBothGive(expected, body, ...flags) {
  const results = await Promise.all([withoutFlag(body, ...flags), underFlag(body, ...flags)]);
  assert.deepStrictEqual(results, [expected, expected]);
}

describe('actx/register', () => {
  describe('replaces every export', () => {
    const importedEarlier =
      'data:text/javascript,import "async_hooks";import "diagnostics_channel"';
    for (const [title, flags] of [
      ['with --require', FLAG],
      ['with --import', IMPORT_FLAG],
      ['of modules that were imported before it', ['--import', importedEarlier, ...IMPORT_FLAG]],
    ]) {
      it(title, async () =>
        assert.deepStrictEqual(await outputOf(flags, 'register/imports.mjs'), []),
      );
    }

    it('and none without the flag', async () => {
      const changed = await withoutFlag((before) => {
        const { Worker } = require('node:worker_threads');
        const actx = { ...require('actx') };
        new actx.AsyncLocalStorage().run(1, actx.channel, 'name');
        const after = { ...require('node:async_hooks'), ...require('node:diagnostics_channel') };
        assert.strictEqual(require('node:worker_threads').Worker, Worker);
        return Object.keys(after).filter((name) => after[name] !== before[name]);
      });
      assert.deepStrictEqual(changed, []);
    });
  });

  it('keeps what was made from the built-ins working', async () => {
    const seen = await withoutFlag(async (before) => {
      const seen = [];
      const early = new before.AsyncLocalStorage();
      const earlyChannel = before.channel('shared');
      earlyChannel.subscribe((message) => seen.push(`early heard ${message}`));
      const bound = early.run('bound', () => before.AsyncResource.bind(() => early.getStore()));
      const types = new Set();
      before.createHook({ init: (_, type) => types.add(type) }).enable();

      await early.run('early', async () => {
        require('actx/register');
        const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
        const { channel, Channel } = require('node:diagnostics_channel');
        assert.notStrictEqual(AsyncLocalStorage, before.AsyncLocalStorage);
        assert(new before.AsyncResource('early') instanceof AsyncResource);
        assert(earlyChannel instanceof Channel);
        const late = new AsyncLocalStorage();
        types.clear();
        await late.run('late', async () => {
          await new Promise(setImmediate);
          seen.push(early.getStore(), late.getStore(), bound());
        });
        channel('shared').subscribe((message) => seen.push(`late heard ${message}`));
        channel('shared').publish('late');
        earlyChannel.publish('early');
      });
      return [...seen, types.has('PROMISE') && types.has('Immediate')];
    });
    assert.deepStrictEqual(seen, [
      ...['early', 'late', 'bound'],
      ...['early heard late', 'late heard late', 'early heard early', 'late heard early', true],
    ]);
  });

  it('leaves the first copy in place when it is loaded again', async () => {
    const isSame = await underFlag((api) => {
      for (const file of Object.keys(require.cache)) delete require.cache[file];
      require('actx/register');
      return require('node:async_hooks').AsyncLocalStorage === api.AsyncLocalStorage;
    });
    assert.strictEqual(isSame, true);
  });

  describe('reaches workers', () => {
    const names = ['none', 'execArgv', 'env', 'sharedEnv', 'script', 'nested', 'subclass'];
    const all = Object.fromEntries(names.map((name) => [name, true]));

    it('with --require', async () =>
      assert.deepStrictEqual(await outputOf(FLAG, 'register/workers.js'), all));

    it('with --import', async () =>
      assert.deepStrictEqual(await outputOf(IMPORT_FLAG, 'register/workers.js'), all));

    it('from NODE_OPTIONS', async () => {
      const env = { ...process.env, NODE_OPTIONS: FLAG.join(' ') };
      const { stdout } = await runNode([require.resolve('./fixtures/register/workers')], { env });
      assert.deepStrictEqual(JSON.parse(stdout), all);
    });

    it("beside V8's flags, and leaves bad options to Node", async () => {
      const outcomes = await underFlag(async () => {
        const { Worker } = require('node:worker_threads');
        const script = `process.exit(require('async_hooks').createHook === require('actx').createHook ? 7 : 8)`;
        const outcome = (options) =>
          new Promise((resolve) => {
            new Worker(script, { eval: true, ...options }).on('exit', resolve);
          }).catch((error) => error.code);
        const options = [{ env: {} }, { execArgv: 'x' }, { execArgv: ['--none'] }, { env: 1 }];
        return Promise.all(options.map(outcome));
      });
      const [wrongType, unknownFlag] = ['ERR_INVALID_ARG_TYPE', 'ERR_WORKER_INVALID_EXEC_ARGV'];
      assert.deepStrictEqual(outcomes, [7, wrongType, unknownFlag, wrongType]);
    });
  });

  describe('serves Node core', () => {
    it('whose publishers are heard as often as before, whenever they were loaded', async () => {
      const [{ builtin, actx }, loadedBefore] = await Promise.all([
        bothWays('register/publishers.js'),
        outputOf([], 'register/publishers.js', 'actx/register'),
      ]);
      assert.strictEqual(builtin['http.server.request.start'], 2);
      assert.strictEqual(builtin.worker_threads, 1);
      assert.deepStrictEqual(actx, builtin);
      assert.deepStrictEqual(loadedBefore, builtin);
    });

    it('whose publishers enter bound stores', async function () {
      if (process.version.startsWith('v20.')) this.skip(); // None of its publishers runs stores.
      await assertBothGive('node:os', ({ AsyncLocalStorage, tracingChannel }) => {
        const storage = new AsyncLocalStorage();
        const { start, end } = tracingChannel('module.require');
        let seen;
        start.bindStore(storage, ({ id }) => id);
        end.subscribe(() => (seen = storage.getStore()));
        require('node:os');
        return seen;
      });
    });

    it('in EventEmitterAsyncResource', () =>
      assertBothGive(['made', true], ({ AsyncLocalStorage, AsyncResource }) => {
        const { EventEmitterAsyncResource } = require('node:events');
        const storage = new AsyncLocalStorage();
        const emitter = storage.run('made', () => new EventEmitterAsyncResource({ name: 'test' }));
        let seen;
        emitter.on('event', () => (seen = storage.getStore()));
        storage.run('emitted', () => emitter.emit('event'));
        return [seen, emitter.asyncResource instanceof AsyncResource];
      }));

    it("in the HTTP agent's queue", () =>
      assertBothGive([0, 1, 2], async ({ AsyncLocalStorage }) => {
        const http = require('node:http');
        const storage = new AsyncLocalStorage();
        const server = http.createServer((_, response) => response.end()).listen(0, '127.0.0.1');
        await require('node:events').once(server, 'listening');
        const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
        const options = { host: '127.0.0.1', port: server.address().port, agent };
        const get = (resolve) =>
          http.get(options, (response) =>
            response.resume().on('end', () => resolve(storage.getStore())),
          );
        const seen = await Promise.all(
          [0, 1, 2].map((id) => storage.run(id, () => new Promise(get))),
        );
        server.close();
        return seen;
      }));

    it('in domains', () =>
      assertBothGive(['a', 'b'], () => {
        const caught = (name) =>
          new Promise((resolve) => {
            const domain = require('node:domain').create();
            domain.on('error', (error) => resolve(error.message === name ? name : 'crossed'));
            domain.run(async () => {
              await null;
              setImmediate(() => assert.fail(name));
            });
          });
        return Promise.all(['a', 'b'].map(caught));
      }));

    it("in the inspector's async stacks", () =>
      assertBothGive('Immediate', async () => {
        const session = new (require('node:inspector').Session)();
        session.connect();
        session.post('Debugger.enable');
        session.post('Debugger.setAsyncCallStackDepth', { maxDepth: 4 });
        await new Promise(setImmediate);
        return new Promise((resolve) => {
          session.on('Debugger.paused', ({ params }) =>
            resolve(params.asyncStackTrace?.description),
          );
          setImmediate(new Function('debugger'));
        });
      }));

    it('in the test runner', async () => {
      const file = path.join(__dirname, 'fixtures', 'register', 'runner.js');
      for (const flags of [[], FLAG]) {
        const { stdout } = await runNode([...flags, '--test-reporter=tap', file]);
        assert.deepStrictEqual(stdout.match(/^ *(not )?ok .*|failureType.*/gm), [
          '        ok 1 - keeps a store',
          '        not ok 2 - throws later',
          "failureType: 'uncaughtException'",
          '        not ok 3 - rejects later',
          "failureType: 'unhandledRejection'",
          '    not ok 1 - inner',
          "failureType: 'subtestsFailed'",
          'not ok 1 - outer',
          "failureType: 'subtestsFailed'",
        ]);
      }
    });
  });

  describe('after enterWith', () => {
    // Without frames, the built-in leaves a store on the resource for all its later callbacks.
    const NOT_KEPT = ['signed-in data', 'signed-in end', 'resource scope', 'interval tick'];
    const ownStores = (place, stores) => stores.filter((store) => place.startsWith(`${store} `));
    let builtin, actx;
    before(async () => ({ builtin, actx } = await bothWays('register/entered.js')));

    it("no callback sees another request's store", () => {
      for (const [place, stores] of Object.entries(actx)) {
        const found = stores.filter((store) => store !== null);
        assert.deepStrictEqual(found, ownStores(place, stores), place);
      }
    });

    it("a request's events see its store wherever they did with the built-in", () => {
      assert.deepStrictEqual(Object.keys(actx).sort(), Object.keys(builtin).sort());
      if (!builtinUsesFrames) assert.deepStrictEqual(builtin['second end'], ['second']);
      for (const [place, stores] of Object.entries(builtin)) {
        const isLeak = stores.some((store) => store !== null && !place.startsWith(`${store} `));
        const expected = isLeak || NOT_KEPT.includes(place) ? [null] : stores;
        assert.deepStrictEqual(actx[place], expected, place);
      }
    });
  });
});
