'use strict';

const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { root, runNode, runProgram } = require('../support/program');

describe('the trace file', () => {
  let file;
  beforeEach(
    () => (file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'actx-')), 'trace.json')),
  );
  afterEach(() => fs.rmSync(path.dirname(file), { recursive: true }));

  const read = (from = file) => JSON.parse(fs.readFileSync(from, 'utf8'));
  const callbacks = (from) => read(from).traceEvents.filter((event) => event.cat === 'callback');
  const tracing = (source) =>
    `const tracker = require('actx').createTracker({ trace: ${JSON.stringify(file)} }).start(); ${source}`;

  async function traceRequests(labels, promises) {
    await runProgram(
      ({ createTracker, labelRequests, AsyncLocalStorage }, options, routes) => {
        const storage = new AsyncLocalStorage();
        labelRequests(storage, (route) => route);
        createTracker(options).start();
        const serve = async () => {
          await new Promise((resolve) => setTimeout(() => process.nextTick(resolve), 1));
          await null;
          setImmediate(() => {});
        };
        setImmediate(() => routes.forEach((route) => storage.run(route, serve)));
      },
      { args: [{ trace: file, promises }, labels] },
    );
    return read().traceEvents;
  }

  it('has a track for each request, and a slice for each callback', async () => {
    const events = await traceRequests(['GET /a', 'GET /a', 'GET /b'], false);
    const tracks = events
      .filter((event) => event.name === 'thread_name')
      .map(({ tid, args }) => [
        args.name,
        ...callbacks().flatMap((slice) => (slice.tid === tid ? slice.name : [])),
      ]);
    const slices = ['Timeout', 'TickObject', 'Immediate'];
    assert.deepStrictEqual(tracks, [
      ['(no request)', 'Immediate'],
      ['GET /a', ...slices],
      ['GET /a', ...slices],
      ['GET /b', ...slices],
    ]);
  });

  for (const promises of [false, true]) {
    it(`has an arrow from a slice to each callback, with promises: ${promises}`, async () => {
      const events = await traceRequests(['a', 'b'], promises);
      const ns = (microseconds) => Math.round(microseconds * 1000);
      const sliceAt = ({ tid, ts }) =>
        events.find(
          (slice) =>
            slice.ph === 'X' &&
            slice.tid === tid &&
            ns(slice.ts) <= ns(ts) &&
            ns(ts) < ns(slice.ts) + ns(slice.dur),
        );
      const arrows = events
        .filter((event) => event.ph === 's')
        .map((start) => [start, events.find((end) => end.ph === 'f' && end.id === start.id)]);
      assert.strictEqual(arrows.length, callbacks().length);
      assert.ok(arrows.every(([start, end]) => start.ts <= end.ts));
      const named = new Set(arrows.map((ends) => ends.map((end) => sliceAt(end).name).join(' > ')));
      assert.ok(named.has('Immediate > Timeout') && named.has('Timeout > TickObject'));
      assert.strictEqual(named.has('PROMISE > Immediate'), promises);
    });
  }

  it('keeps labels as text', async () => {
    const label = '"},\\\n\x1b[2J\u202e é';
    const events = await traceRequests([label, '\ud800'], false);
    const names = events.filter((event) => event.ph === 'M').map((event) => event.args.name);
    assert.deepStrictEqual(names, ['(no request)', label, '\ufffd']);
    assert.ok(!fs.readFileSync(file, 'utf8').includes('\x1b'));
  });

  it('has every slice of a long run', async () => {
    await runNode([
      '-e',
      tracing('let n = 50000; (function step() { if (n--) process.nextTick(step); })()'),
    ]);
    assert.strictEqual(callbacks().length, 50_000);
    assert.deepStrictEqual(read().otherData, { droppedSlices: 0 });
  });

  for (const [ending, expectedCode] of [
    ['process.exit(3)', 3],
    ['throw new Error()', 1],
    ['tracker.stop()', 0],
  ]) {
    it(`is whole after ${ending}, with the callback that was running`, async () => {
      const { code } = await runNode([
        '-e',
        tracing(`setImmediate(() => setTimeout(() => { ${ending} }))`),
      ]);
      assert.strictEqual(code, expectedCode);
      assert.deepStrictEqual(
        callbacks().map((slice) => slice.name),
        ['Immediate', 'Timeout'],
      );
    });
  }

  it('is written while the program runs, and is whole after a kill', async () => {
    const source = `setImmediate(() => setTimeout(() => {
      const hasSlice = () => /Immediate[^]*droppedSlices/.test(fs.readFileSync(${JSON.stringify(file)}, 'utf8'));
      for (const end = Date.now() + 20000; Date.now() < end && !hasSlice(); );
      process.kill(process.pid, 'SIGKILL');
    }, 20))`;
    const { signal } = await runNode([
      '-e',
      tracing(`setImmediate(() => {}); setImmediate(() => { ${source} })`),
    ]);
    assert.strictEqual(signal, 'SIGKILL');
    assert.strictEqual(callbacks()[0].name, 'Immediate');
  });

  it('is whole after its worker is terminated', async () => {
    const source = tracing(`let n = 0;
      (function step() {
        if (++n === 100) require('node:worker_threads').parentPort.postMessage('busy');
        setImmediate(step);
      })();`);
    await runProgram(
      async (_, program) => {
        const worker = new (require('node:worker_threads').Worker)(program, { eval: true });
        await require('node:events').once(worker, 'message');
        await worker.terminate();
      },
      { args: [source] },
    );
    assert.ok(callbacks().length >= 90);
  });

  it('reports a bad path or a full disk, and the tracker goes on', async () => {
    const paths = ['/dev/full', path.join(file, 'missing'), os.tmpdir(), 'x'.repeat(10_000)];
    const codes = await runProgram(
      async ({ createTracker }, traces) => {
        const errors = [];
        const onError = (error) => errors.push(error.code);
        const trackers = traces.map((trace) => createTracker({ trace, onError }).start());
        await new Promise(setImmediate);
        for (const tracker of trackers)
          assert.strictEqual(tracker.stop().stats().Immediate.callbacks, 1);
        return errors;
      },
      { args: [paths] },
    );
    assert.deepStrictEqual(codes, ['ENOSPC', 'ENOENT', 'EISDIR', 'ENAMETOOLONG']);
  });

  it('warns by default', async () => {
    const source =
      "require('actx').createTracker({ trace: '/dev/full' }).start(); console.log('on')";
    const { code, stdout, stderr } = await runNode(['-e', source]);
    assert.deepStrictEqual([code, stdout], [0, 'on\n']);
    assert.match(stderr, /actx cannot write the trace to "\/dev\/full": no space left on device/);
  });

  it('stays whole when the disk fills in the middle, which is told while the program runs', () => {
    const source = tracing(`
      let told = false;
      const end = Date.now() + 20000;
      process.on('warning', (error) => console.log((told = error.code)));
      (function step() { if (!told && Date.now() < end) setImmediate(step); })();`);
    const limited = [
      '-c',
      'ulimit -f 2000; exec "$0" --no-warnings -e "$1"',
      process.execPath,
      source,
    ];
    assert.strictEqual(execFileSync('sh', limited, { cwd: root, encoding: 'utf8' }), 'EFBIG\n');
    assert.ok(callbacks().length > 0);
  });
});
