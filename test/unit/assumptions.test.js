'use strict';
// Breaks, one at a time, what actx assumes of Node beyond its documentation. actx must then still be
// right, or refuse to load.

const assert = require('node:assert');
const { builtinUsesFrames, major } = require('../support/parity');
const { runProgram } = require('../support/program');

/** Runs in the child. */
async function readEverywhere(builtin, sabotage) {
  const native = require('../../lib/native');
  new Function('builtin', 'native', 'require', `(${sabotage})(builtin, native)`)(
    builtin,
    native,
    require,
  );
  let actx;
  try {
    actx = { ...require('actx') };
  } catch (error) {
    return error.code;
  }
  const storage = new actx.AsyncLocalStorage();
  const read = () => storage.getStore();
  const through = (schedule) => new Promise((resolve) => schedule(() => resolve(read())));
  const readAll = () =>
    Promise.all([
      ...[setTimeout, setImmediate, process.nextTick, queueMicrotask].map(through),
      through((done) => require('node:fs').stat('.', done)),
      Promise.resolve().then(read),
      { then: (resolve) => resolve(read()) },
    ]);
  const seen = await Promise.all([storage.run('a', readAll), storage.run('b', readAll), readAll()]);
  await through(setImmediate);
  return {
    stores: seen.map((reads) => [...new Set(reads)]),
    usesCell: require('../../lib/store/slot').cellCarrier !== undefined,
    nodeTracksPromises: await Promise.resolve().then(() => builtin.executionAsyncId() !== 0),
  };
}

/** Runs in the child. */
async function timerKeepsStore(builtin, sabotage) {
  new Function('builtin', `(${sabotage})(builtin)`)(builtin);
  const storage = new (require('actx').AsyncLocalStorage)();
  const store = new WeakRef({});
  let timer;
  await new Promise((resolve) => (timer = storage.run(store.deref(), setTimeout, resolve, 1)));
  await new Promise(setImmediate);
  globalThis.gc();
  return timer._destroyed && store.deref() !== undefined;
}

/** Runs in the child. Returns the store at the start and at the end of two requests on one socket. */
async function enterInHandlers({ AsyncLocalStorage, executionAsyncResource }, isHidden) {
  const { once } = require('node:events');
  const storage = new AsyncLocalStorage();
  const seen = [];
  const server = require('node:http').createServer((request, response) => {
    if (isHidden) delete executionAsyncResource().socket;
    seen.push(storage.getStore());
    storage.enterWith(request.url);
    request.once('data', () => {
      seen.push(storage.getStore());
      response.end();
    });
    client.write('x');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = require('node:net').connect(server.address().port, '127.0.0.1');
  for (const path of ['/first', '/second']) {
    client.write(`POST ${path} HTTP/1.1\r\nHost: test\r\nContent-Length: 1\r\n\r\n`);
    await once(client, 'data');
  }
  client.destroy();
  server.close();
  return seen;
}

const after = (sabotage) =>
  runProgram(readEverywhere, { subject: 'builtin', args: [sabotage.toString()] });

const stores = [['a'], ['b'], [undefined]];

function assertOnCell({ stores: seen, usesCell }) {
  assert.deepStrictEqual({ seen, usesCell }, { seen: stores, usesCell: true });
}

describe('what actx assumes of Node', () => {
  it('holds here, so that Node tracks no promise for the store', async () => {
    const expected = { stores, usesCell: major === 20, nodeTracksPromises: false };
    assert.deepStrictEqual(await after(() => {}), expected);
  });

  it("without V8's slot accessors, the cell carries the context", async () => {
    const outcome = await after((_, native) => {
      native.slot.extras = () => ({});
    });
    assertOnCell(outcome);
  });

  it('without ids under symbols, actx refuses to load', async () => {
    const outcome = await after(({ AsyncResource }) => {
      AsyncResource.prototype.asyncId = () => 1;
    });
    assert.strictEqual(outcome, 'ERR_ACTX_UNSUPPORTED_NODE');
  });

  it("without a resource's usual fields, the tracker lists it with no detail", () =>
    runProgram(async ({ createTracker, executionAsyncResource }) => {
      const tracker = createTracker().start();
      const details = (type) =>
        tracker.alive().flatMap((row) => (row.type === type ? [row.detail] : []));
      const timer = setTimeout(() => {}, 60_000);
      clearTimeout(timer);
      delete timer._destroyed;
      delete timer._idleTimeout;
      assert.deepStrictEqual(details('Timeout'), [undefined]);

      const server = require('node:http').createServer().listen(0, '127.0.0.1');
      await require('node:events').once(server, 'listening');
      const client = require('node:net').connect(server.address().port, '127.0.0.1');
      client.write('GET / HTTP/1.1\r\nHost: test\r\n\r\n');
      const parser = await new Promise((resolve) =>
        server.on('request', () => resolve(executionAsyncResource())),
      );
      parser.socket = {};
      assert.deepStrictEqual(details('HTTPINCOMINGMESSAGE'), [undefined]);
      client.destroy();
      server.close();
    }));

  if (builtinUsesFrames) {
    it("if Node's storage needs more of a frame, the cell carries the context", async () => {
      const outcome = await after(({ AsyncLocalStorage }, native) => {
        const { getContinuationPreservedEmbedderData: getSlot } = native.slot.extras();
        AsyncLocalStorage.prototype.getStore = function () {
          return getSlot() && Map.prototype.get.call(getSlot(), this);
        };
      });
      assertOnCell(outcome);
    });

    it("if Node's storage drops our entry, the cell carries the context", async () => {
      const outcome = await after(({ AsyncLocalStorage }, native) => {
        AsyncLocalStorage.prototype.enterWith = function (store) {
          native.slot.extras().setContinuationPreservedEmbedderData(new Map([[this, store]]));
        };
      });
      assertOnCell(outcome);
    });
  } else {
    it("with no way to leave promises out of the feed, Node's promise hooks stay on", async () => {
      const { stores: seen, nodeTracksPromises } = await after(() => {
        const { getOwnPropertySymbols } = Object;
        Object.getOwnPropertySymbols = (object) =>
          getOwnPropertySymbols(object).filter((key) => key.description !== 'kNoPromiseHook');
        delete process.binding;
      });
      assert.deepStrictEqual(
        { seen, nodeTracksPromises },
        { seen: stores, nodeTracksPromises: true },
      );
    });

    it("if Node's storage does not show that it leaves the slot alone, the cell carries the context", async () => {
      const outcome = await after((builtin) => {
        const value = function AsyncLocalStorage() {
          return new builtin.AsyncLocalStorage();
        };
        Object.defineProperty(require('node:async_hooks'), 'AsyncLocalStorage', { value });
      });
      assertOnCell(outcome);
    });

    if (major === 26) {
      it('without the symbol of its stores, a finished timer keeps a store, and no read is wrong', async () => {
        const hide = ({ AsyncLocalStorage }) => {
          AsyncLocalStorage.prototype._propagate = () => {};
        };
        assert.deepStrictEqual((await after(hide)).stores, stores);
        const isKept = (sabotage) =>
          runProgram(timerKeepsStore, { subject: 'builtin', args: [sabotage.toString()] });
        assert.deepStrictEqual([await isKept(() => {}), await isKept(hide)], [false, true]);
      });
    }

    it('if a parser does not lead to its message, enterWith ends with the handler', async () => {
      const flags = ['--require', 'actx/register'];
      const seen = (isHidden) => runProgram(enterInHandlers, { flags, args: [isHidden] });
      assert.deepStrictEqual(await seen(false), [undefined, '/first', undefined, '/second']);
      assert.deepStrictEqual(await seen(true), [undefined, undefined, undefined, undefined]);
    });

    it("if Node's rejection report is not recognised, listeners see no store", async () => {
      const seen = await runProgram(({ AsyncLocalStorage }) => {
        require('../../lib/native').slot.isReportingRejection = () => false;
        const storage = new AsyncLocalStorage();
        const seen = [];
        process.on('unhandledRejection', () => seen.push(storage.getStore()));
        storage.run('request', () => void Promise.reject());
        return seen;
      });

      assert.deepStrictEqual(seen, [undefined]);
    });
  }
});
