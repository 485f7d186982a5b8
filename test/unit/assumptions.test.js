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
