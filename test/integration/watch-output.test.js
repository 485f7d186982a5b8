'use strict';

const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { modeFlags, root, runProgram } = require('../support/program');

/** Starts a program that blocks for good, and kills it once its output lines are enough. */
async function linesUntil(blockForGood, isEnough) {
  const source = `
    const { storage, burn } = require('./test/fixtures/watch-scenes');
    const { setTimeout: sleep } = require('node:timers/promises');
    require('actx').watchLoop({ threshold: 200, sample: true, output: 1, outputInterval: 50 });
    storage.run('earlier', () => sleep(1).then(() => burn(60))).then(() => sleep(1))
      .then(() => storage.run('stuck', ${blockForGood}));`;
  const stdio = ['pipe', 'pipe', 'inherit'];
  const child = spawn(process.execPath, [...modeFlags, '-e', source], { cwd: root, stdio });
  const lines = [];
  try {
    for await (const line of readline.createInterface(child.stdout)) {
      lines.push(JSON.parse(line));
      if (isEnough(lines.at(-1))) break;
    }
  } finally {
    child.kill('SIGKILL');
    child.stdin.end();
  }
  await once(child, 'exit');
  const last = (event) => lines.findLast((line) => line.event === event);
  return { pid: child.pid, blocked: last('blocked'), loopTime: last('loopTime').loopTime };
}

describe('watchLoop: output', () => {
  let folder;
  before(() => (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-watch-'))));
  after(() => fs.rmSync(folder, { recursive: true }));

  it('reports a loop that never returns, and keeps its loop time up to date', async () => {
    const spin = 'function spin() { for (;;); }';
    const { pid, blocked, loopTime } = await linesUntil(spin, (line) => line.loopTime?.stuck > 500);
    assert.strictEqual(blocked.pid, pid);
    assert.strictEqual(blocked.thread, 0);
    assert.strictEqual(blocked.label, 'stuck');
    assert.strictEqual(blocked.stack[0].function, 'spin');
    assert.ok(blocked.duration > 450);
    assert.ok(loopTime.earlier > 30);
  });

  it('reports a native call that never returns, without a stack', async () => {
    const wait = `() => require('node:child_process').execSync('cat', { stdio: [0, 'ignore', 'ignore'] })`;
    const { blocked } = await linesUntil(wait, (line) => line.duration > 500);
    assert.deepStrictEqual([blocked.stack, blocked.resumedAt], [[], []]);
  });

  it('appends a line when a block is noticed, one when it ends, and the loop time', async () => {
    const file = path.join(folder, 'blocks.jsonl');
    fs.writeFileSync(file, '{"event":"kept"}\n');
    await runProgram(
      ({ watchLoop }, output) => {
        const { storage } = require('../fixtures/watch-scenes');
        const { readFileSync } = require('node:fs');
        watchLoop({ threshold: 20, sample: true, output });
        storage.run('one', () => {
          while (!readFileSync(output, 'utf8').includes('"blocked"'));
        });
      },
      { args: [file] },
    );
    const lines = fs.readFileSync(file, 'utf8').trimEnd().split('\n').map(JSON.parse);
    const events = lines.filter((line) => !(line.id > 1) && line.event !== 'loopTime');
    assert.deepStrictEqual(
      events.map((line) => line.event),
      ['kept', 'blocked', 'unblocked'],
    );
    assert.ok(events[2].duration >= events[1].duration && events[1].duration >= 20);
    assert.strictEqual(lines.at(-1).event, 'loopTime');
  });

  it('never writes to a descriptor that was closed and reused', async () => {
    const files = ['first', 'second'].map((name) => path.join(folder, name));
    await runProgram(
      ({ watchLoop }, first, second) => {
        const { closeSync, openSync } = require('node:fs');
        const output = openSync(first, 'w');
        watchLoop({ threshold: 5, output });
        closeSync(output);
        // Another thread may hold the number for a moment, as libc does to read a system setting.
        for (let opened; (opened = openSync(second, 'w')) !== output;) {
          if (opened > output) closeSync(opened);
        }
        require('../fixtures/watch-scenes').burn(10);
      },
      { args: files },
    );
    assert.match(fs.readFileSync(files[0], 'utf8'), /"unblocked"/);
    assert.strictEqual(fs.readFileSync(files[1], 'utf8'), '');
  });

  it('gives up on a reader that has stalled, and counts the lines', async () => {
    const dropped = await runProgram(
      ({ watchLoop }, fifo) => {
        const { openSync, writeSync, constants } = require('node:fs');
        require('node:child_process').execFileSync('mkfifo', [fifo]);
        const filler = openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK);
        assert.throws(() => {
          for (;;) writeSync(filler, Buffer.alloc(4096));
        }, /EAGAIN/);
        const { burn } = require('../fixtures/watch-scenes');
        const watcher = watchLoop({ threshold: 5, output: fifo });
        burn(10);
        watcher.stop();
        return watcher.dropped;
      },
      { args: [path.join(folder, 'fifo')] },
    );
    assert.ok(dropped >= 1);
  });
});
