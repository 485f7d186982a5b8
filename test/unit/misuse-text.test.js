'use strict';

const assert = require('node:assert');
const { HOSTILE_TEXTS } = require('../fixtures/hostile');
const { runProgram } = require('../support/program');

const UNSAFE_ON_A_TERMINAL = /(?!\n)[\p{Cc}\u2028-\u202e]/u;
const asUtf8 = (text) => text.toWellFormed();

/** Has a request with each label block the loop in a resource and a function of that name. */
async function reportOn(api, texts) {
  const { readFileSync } = require('node:fs');
  const { burn } = require('../fixtures/watch-scenes');
  require('../fixtures/hostile').enterScratchFolder();
  const storage = new api.AsyncLocalStorage();
  api.labelRequests(storage, (store) => store);
  const tracker = api.createTracker({ trace: 'trace' }).start();
  const watcher = api.watchLoop({ threshold: 4, sample: true, output: 'output' });
  const isWritten = (count) => {
    const lines = readFileSync('output', 'utf8').split('\n').slice(0, -1).map(JSON.parse);
    return new Set(lines.map((line) => line.label).filter(Boolean)).size === count;
  };
  for (const [index, text] of texts.entries()) {
    const named = { [text]: () => burn(8) }[text];
    while (!isWritten(index + 1)) {
      await new Promise(setImmediate);
      storage.run(text, () => new api.AsyncResource(text).runInAsyncScope(named));
      await new Promise(setImmediate);
    }
  }
  watcher.stop();
  tracker.stop();
  const [trace, output] = ['trace', 'output'].map((file) => readFileSync(file));
  return {
    trace,
    output,
    labels: Object.keys(tracker.labels()),
    loopTime: Object.keys(watcher.loopTime()),
  };
}

function readSafely(bytes) {
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  assert.doesNotMatch(text, UNSAFE_ON_A_TERMINAL);
  return text;
}

describe('hostile text', () => {
  it("stays text in the trace, the watchdog's output and the totals", async () => {
    const report = await runProgram(reportOn, { args: [HOSTILE_TEXTS] });
    const { traceEvents } = JSON.parse(readSafely(report.trace));
    const lines = readSafely(report.output).trimEnd().split('\n').map(JSON.parse);
    for (const text of HOSTILE_TEXTS.map(asUtf8)) {
      assert.ok(
        traceEvents.some((event) => event.args?.name === text),
        text,
      );
      assert.ok(
        traceEvents.some((event) => event.name === text),
        text,
      );
      assert.ok(
        lines.some((line) => line.label === text),
        text,
      );
      assert.ok(report.labels.includes(text) && report.loopTime.includes(text), text);
    }
  });

  it('is cut at 255 bytes as a label, between characters', async () => {
    const { labels, loopTime } = await runProgram(reportOn, { args: [['😀'.repeat(10_000)]] });
    assert.deepStrictEqual(labels, ['😀'.repeat(63)]);
    assert.ok(loopTime.includes(labels[0]));
  });

  it('arrives unchanged as the name of a channel in another thread', async () => {
    const names = HOSTILE_TEXTS.map((text) => `hostile.${text}`);
    const { heard, listed } = await runProgram(
      async (api, sent) => {
        const { Worker } = require('node:worker_threads');
        const seen = [];
        const observer = api.observe('hostile.*', (_message, name) => seen.push(name), {
          threads: true,
        });
        const source = `for (const name of require('node:worker_threads').workerData)
          require(${JSON.stringify(require.resolve('actx'))}).channel(name).publish(1)`;
        const kept = sent.map(api.channel);
        new Worker(source, { eval: true, workerData: sent });
        while (seen.length < kept.length) await require('node:timers/promises').setTimeout(5);
        observer.stop();
        return { heard: seen, listed: api.listChannels().map((row) => row.name) };
      },
      { args: [names] },
    );
    assert.deepStrictEqual(heard, names);
    assert.deepStrictEqual(
      listed.filter((name) => name.startsWith('hostile.')),
      names.toSorted(),
    );
  });
});
