'use strict';
// The shape of watchLoop(). The thread, the clock and the verdicts are in src/watch/.

const fs = require('node:fs');
const { threadId } = require('node:worker_threads');
const { channel } = require('../builtin').diagnosticsChannel;
const { invalidState } = require('../errors');
const { watchRecords } = require('../store/records');
const { readOptions } = require('./options');

/**
 * @type {{
 *   start(threshold: number, samplePeriod: number, output: number, outputPeriod: number,
 *     threadId: number, onBlocks: () => void): number,
 *   takeBlocks(id: number): string,
 *   loopTime(id: number): string,
 *   dropped(id: number): number,
 *   stop(id: number): void,
 *   free(id: number): void,
 * }}
 */
const native = require('../native').watch;

const blockChannel = channel('actx.block');
/** @type {Map<LoopWatcher, number>} The watchers that are running, with their thresholds. */
const running = new Map();

function stopAll() {
  for (const watcher of running.keys()) watcher.stop();
}

/**
 * The watcher with the lowest threshold sees every block, so it alone publishes them.
 * @param {LoopWatcher} watcher
 */
function isPublisher(watcher) {
  return [...running].reduce((least, each) => (each[1] < least[1] ? each : least))[0] === watcher;
}

/** @type {{ watcher?: LoopWatcher, end: number }} */
let lastPublished = { end: 0 };

/** @type {(watcher: LoopWatcher, block: import('../../types/watch').Block) => void} */
function publish(watcher, block) {
  // A watcher that takes over from a stopped one has seen the same blocks, to within rounding.
  if (watcher !== lastPublished.watcher && block.start < lastPublished.end - 0.5) return;
  lastPublished = { watcher, end: block.start + block.duration };
  blockChannel.publish(block);
}

class LoopWatcher {
  #id;
  #onBlock;
  #samples;
  #stopRecords;
  /** @type {{ loopTime: string, dropped: number } | undefined} */
  #final;

  /** @param {ReturnType<typeof readOptions>} options */
  constructor({ threshold, onBlock, samplePeriod, output = -1, outputPeriod }) {
    const descriptor = typeof output === 'number' ? output : fs.openSync(output, 'a');
    try {
      const onBlocks = () => this.#deliver(native.takeBlocks(this.#id), isPublisher(this));
      this.#id = native.start(
        threshold,
        samplePeriod,
        descriptor,
        outputPeriod,
        threadId,
        onBlocks,
      );
    } finally {
      if (descriptor !== output) fs.closeSync(descriptor);
    }
    this.#onBlock = onBlock;
    this.#samples = samplePeriod > 0;
    this.#stopRecords = watchRecords('labels');
    if (running.size === 0) process.on('exit', stopAll);
    running.set(this, threshold);
  }

  /** @type {(lines: string, publishes: boolean) => void} */
  #deliver(lines, publishes) {
    const onBlock = this.#onBlock;
    for (const line of lines.split('\n').slice(0, -1)) {
      const block = JSON.parse(line);
      if (publishes) publish(this, block);
      try {
        onBlock?.(block);
      } catch (error) {
        // As for a channel's subscriber: uncaught, but the other blocks are still delivered.
        process.nextTick(() => {
          throw error;
        });
      }
    }
  }

  get dropped() {
    return this.#final?.dropped ?? native.dropped(this.#id);
  }

  loopTime() {
    if (!this.#samples) throw invalidState('loopTime() needs watchLoop({ sample: true })');
    /** @type {Record<string, number>} */
    const times = JSON.parse(this.#final?.loopTime ?? native.loopTime(this.#id));
    return Object.fromEntries(Object.entries(times).sort((a, b) => b[1] - a[1]));
  }

  stop() {
    if (this.#final !== undefined) return;
    const id = this.#id;
    native.stop(id);
    const publishes = isPublisher(this);
    this.#final = { loopTime: '{}', dropped: native.dropped(id) };
    let lines;
    try {
      lines = native.takeBlocks(id);
      this.#final.loopTime = native.loopTime(id);
    } finally {
      // Even with no memory for the results, the watcher must give up its place.
      native.free(id);
      this.#stopRecords();
      running.delete(this);
      if (running.size === 0) process.off('exit', stopAll);
    }
    this.#deliver(lines, publishes);
  }

  [Symbol.dispose]() {
    this.stop();
  }
}

/** @param {import('../../types/watch').WatchOptions} [options] */
function watchLoop(options = {}) {
  return new LoopWatcher(readOptions(options));
}

module.exports = { watchLoop };
