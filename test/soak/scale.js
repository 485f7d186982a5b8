'use strict';
// node --expose-gc scale.js WORKLOAD SIZE
//
// Runs one workload with the tracker and the watchdog on, and prints its CPU time in milliseconds and
// the memory that it holds at its height, in MiB.

const assert = require('node:assert');
const actx = require('actx');

const requests = new actx.AsyncLocalStorage();
actx.labelRequests(requests, (id) => `GET /${id % 100}`);

/** Each calls `atHeight()` while all that it made is still in use. */
const workloads = {
  async contexts(size, atHeight) {
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    let right = 0;
    const wait = async (id) => {
      await gate;
      right += requests.getStore() === id;
    };
    for (let id = 0; id < size; id++) requests.run(id, wait, id);
    atHeight();
    open();
    await new Promise(setImmediate);
    assert.strictEqual(right, size);
  },

  async storages(size, atHeight) {
    const storages = Array.from({ length: size }, () => new actx.AsyncLocalStorage());
    for (let round = 0; round < 20; round++) {
      storages.forEach((storage, index) => storage.enterWith(index + round));
      await new Promise(setImmediate);
      assert.ok(storages.every((storage, index) => storage.getStore() === index + round));
    }
    atHeight();
  },

  async channels(size, atHeight) {
    let heard = 0;
    const observer = actx.observe('name.*', () => heard++);
    for (let i = 0; i < size; i++) actx.channel(`name.${i}`).publish(i);
    assert.strictEqual(heard, size);
    assert.ok(actx.listChannels().length >= size);
    atHeight();
    observer.stop();
  },

  chain: (size, atHeight) =>
    new Promise((resolve) => {
      async function step(id) {
        await (id % 100 === 0 ? new Promise(setImmediate) : null);
        assert.strictEqual(requests.getStore(), id);
        if (id < size) requests.run(id + 1, step, id + 1);
        else resolve(atHeight());
      }
      requests.run(0, step, 0);
    }),
};

function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function settledRss() {
  globalThis.gc();
  return process.memoryUsage.rss() / 2 ** 20;
}

async function main(name, size) {
  const tracker = actx.createTracker({ promises: true }).start();
  const watcher = actx.watchLoop({ sample: true });
  const rssBefore = settledRss();
  const start = cpuMilliseconds();
  let memory;
  await workloads[name](size, () => (memory = settledRss() - rssBefore));
  watcher.stop();
  tracker.stop();
  assert.strictEqual(tracker.usage().droppedResources, 0);
  console.log(
    JSON.stringify({ time: Math.round(cpuMilliseconds() - start), memory: Math.round(memory) }),
  );
}

main(process.argv[2], Number(process.argv[3]));
