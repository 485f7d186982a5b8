'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

/** Runs one scene from the fixture in a request, and resolves to the blocks that were reported. */
const blocksOf = (scene, options = {}) =>
  runProgram((_api, name, settings) => require('../fixtures/watch-scenes').play(name, settings), {
    args: [scene, options],
  });

const names = (stack) => stack.map((frame) => frame.function);
const longest = (blocks) => blocks.reduce((a, b) => (b.duration > a.duration ? b : a));

describe('watchLoop: what is a block', () => {
  for (const scene of ['hotLoop', 'regex', 'endlessMicrotasks', 'endlessTicks', 'afterIdleIo']) {
    it(`reports ${scene} with its request, duration and stack`, async () => {
      const { blocks, began, elapsed } = await blocksOf(scene);
      const block = longest(blocks);
      assert.strictEqual(block.label, `GET /${scene}`);
      assert.ok(block.duration >= 295 && block.duration <= elapsed + 1, `${block.duration}`);
      assert.ok(block.start >= began - 2 && block.start <= began + elapsed - 290);
      assert.deepStrictEqual(block.resumedAt, []);
      const frame = block.stack.find((each) => each.function === scene);
      assert.match(frame.file, /watch-scenes\.js$/);
      assert.ok(frame.line > 1 && frame.column > 1);
    });
  }

  it('reports ticks and microtasks that feed each other', async () => {
    const { blocks } = await blocksOf('ticksAndMicrotasks');
    assert.ok(longest(blocks).duration >= 200);
  });

  it('reports execSync without a stack, but with its request and where it returned', async () => {
    const block = longest((await blocksOf('runsCommand')).blocks);
    assert.strictEqual(block.label, 'GET /runsCommand');
    assert.deepStrictEqual(block.stack, []);
    assert.ok(names(block.resumedAt).includes('runsCommand'));
    assert.ok(block.duration >= 300);
  });

  it('blames the request and function that took most of a block', async () => {
    const block = longest((await blocksOf('threeRequestsInOneDrain')).blocks);
    assert.strictEqual(block.label, 'long');
    assert.ok(names(block.stack).includes('long'));
  });

  for (const scene of ['idle', 'busyTimers', 'busyImmediates', 'busySockets', 'busyChain']) {
    it(`reports nothing for ${scene}`, async () => {
      const { blocks, elapsed } = await blocksOf(scene, { threshold: 400 });
      assert.ok(elapsed > 550);
      assert.deepStrictEqual(blocks, []);
    });
  }

  it('reports a main script that blocks before the loop has ever turned', async () => {
    const blocks = await runProgram(({ watchLoop }) => {
      const seen = [];
      watchLoop({ threshold: 50, onBlock: (block) => seen.push(block) });
      require('../fixtures/watch-scenes').burn(200);
      return seen;
    });
    assert.strictEqual(blocks.length, 1);
    assert.strictEqual(blocks[0].label, null);
    assert.ok(names(blocks[0].stack).includes('burn'));
  });

  it("reports a worker's block in that worker alone", async () => {
    const seen = await runProgram(async ({ watchLoop }) => {
      const { Worker } = require('node:worker_threads');
      const fixture = JSON.stringify(require.resolve('../fixtures/watch-scenes'));
      const source = `require(${fixture}).play('hotLoop').then(({ blocks }) =>
        require('node:worker_threads').parentPort.postMessage(blocks))`;
      const worker = new Worker(source, { eval: true });
      const main = [];
      watchLoop({ threshold: 280, onBlock: (block) => main.push(block) });
      const [blocks] = await require('node:events').once(worker, 'message');
      return { main, blocks };
    });
    assert.deepStrictEqual(seen.main, []);
    assert.strictEqual(longest(seen.blocks).label, 'GET /hotLoop');
  });
});

describe('watchLoop: loop time', () => {
  it('is within 10% for routes that burn 0, 100 and 200 ms concurrently', async () => {
    const { sampled, burned } = await runProgram(async (api) => {
      const { burn } = require('../fixtures/watch-scenes');
      const http = require('node:http');
      const { once } = require('node:events');
      const storage = new api.AsyncLocalStorage();
      api.labelRequests(storage, (request) => request.url);
      const spent = {};
      const server = http.createServer((request, response) =>
        storage.run(request, async () => {
          for (let half = 0; half < 2; half++) {
            await new Promise(setImmediate);
            spent[request.url] = (spent[request.url] ?? 0) + burn(request.url.slice(1) / 2);
          }
          setImmediate(() => storage.exit(() => response.end()));
        }),
      );
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const watcher = api.watchLoop({ sample: true });
      const { port } = server.address();
      const get = (path) => once(http.get({ host: '127.0.0.1', port, path }), 'response');
      await Promise.all(['/0', '/100', '/200', '/0', '/100', '/200'].map(get));
      server.close().closeAllConnections();
      watcher.stop();
      return { sampled: watcher.loopTime(), burned: spent };
    });
    const report = JSON.stringify({ sampled, burned });
    for (const route of ['/100', '/200']) {
      assert.ok(Math.abs(sampled[route] / burned[route] - 1) <= 0.1, report);
    }
    assert.ok((sampled['/0'] ?? 0) <= burned['/200'] / 10, report);
    assert.strictEqual(Object.keys(sampled)[0], '/200');
  });

  it('leaves out time spent waiting', async () => {
    const { loopTime } = await blocksOf('idle', { sample: true });
    assert.ok((loopTime['GET /idle'] ?? 0) < 200, JSON.stringify(loopTime));
  });
});
