'use strict';
// node teardown.js WORKERS [alone]
//
// Ends busy workers at random moments, and checks that they leave nothing behind. With `alone`, the
// main thread never loads actx.

const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

const LANES = 2;
const PLANNED = 'a planned exception';

const filesOf = (stem) => ({ trace: `${stem}.json`, output: `${stem}.jsonl` });

function work({ stem, ending, delay }) {
  const { switchOn, keepBusy } = require('../fixtures/everything');
  let isDone = false;
  const endings = {
    terminate() {},
    exit: () => process.exit(),
    throw: () => assert.fail(PLANNED),
    finish: () => (isDone = true),
    hang() {
      for (;;);
    },
  };
  setTimeout(endings[ending], delay / 2);
  keepBusy(switchOn(filesOf(stem)), () => isDone);
  parentPort.postMessage('busy');
}

/** A worker that is terminated while it starts may not have written them. */
function checkFiles(stem) {
  const { trace, output } = filesOf(stem);
  if (fs.existsSync(trace)) assert.ok(JSON.parse(fs.readFileSync(trace, 'utf8')).traceEvents);
  if (fs.existsSync(output))
    fs.readFileSync(output, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
  for (const file of [trace, output]) fs.rmSync(file, { force: true });
}

const PLANS = ['terminate', 'early', 'terminate', 'hang', 'exit', 'terminate', 'throw', 'finish'];
let lastStartUp = 100;

async function liveOnce(folder, number) {
  const plan = PLANS[number % PLANS.length];
  const ending = plan === 'early' ? 'terminate' : plan;
  const stem = path.join(folder, `${number}`);
  const delay = Math.random() * 80;
  const began = performance.now();
  const worker = new Worker(__filename, { workerData: { stem, ending, delay } });
  worker.on('error', (error) => assert.strictEqual(error.message, PLANNED, error));
  const exited = new Promise((resolve) => worker.on('exit', resolve));
  if (plan === 'early') {
    await sleep(Math.random() * lastStartUp);
  } else if (ending === 'terminate' || ending === 'hang') {
    await once(worker, 'message');
    lastStartUp = performance.now() - began;
    await sleep(delay);
  }
  if (ending === 'terminate' || ending === 'hang') worker.terminate();
  await exited;
  checkFiles(stem);
}

/** The fewest of a few readings, since the main thread opens and closes some all the time. */
async function countOpen() {
  const counts = { threads: Infinity, descriptors: Infinity };
  for (let reading = 0; reading < 5; reading++, await sleep(10)) {
    counts.threads = Math.min(counts.threads, fs.readdirSync('/proc/self/task').length);
    counts.descriptors = Math.min(counts.descriptors, fs.readdirSync('/proc/self/fd').length);
  }
  return counts;
}

async function main(workers, alone) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'actx-teardown-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  const everything = alone ? undefined : require('../fixtures/everything');
  const features = everything?.switchOn({ trace: os.devNull, output: os.devNull });
  // Node starts its thread pool, and opens a few descriptors for good, on first use.
  await fs.promises.stat(__filename);
  await liveOnce(folder, 0);
  const before = await countOpen();

  let next = 1;
  const lane = async () => {
    while (next < workers)
      await Promise.all([liveOnce(folder, next++), everything?.serve(features, next)]);
  };
  await Promise.all(Array.from({ length: LANES }, lane));

  assert.deepStrictEqual(await countOpen(), before);
  if (!alone) {
    assert.ok(features.heard.count > 0);
    const stillHeld = require('actx')
      .listChannels()
      .filter((row) => row.subscribersElsewhere > 0);
    assert.deepStrictEqual(stillHeld, []);
  }
  console.log(`${workers} workers ended; ${before.threads} threads before and after`);
}

if (isMainThread) main(Number(process.argv[2]), process.argv[3] === 'alone');
else work(workerData);
