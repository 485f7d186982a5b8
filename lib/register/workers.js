'use strict';
// A worker inherits Node's flags, unless its options shut them out. This gives it ours even then.

const workerThreads = require('node:worker_threads');

/** @typedef {import('node:worker_threads').WorkerOptions} WorkerOptions */

/**
 * @param {string} file what each worker loads first
 * @param {boolean} isRequired whether this thread got it from --require
 */
function preloadInWorkers(file, isRequired) {
  /** @type {(options: WorkerOptions, execArgv: string[]) => WorkerOptions} */
  const withFlag = (options, execArgv) =>
    Object.create(options, {
      execArgv: { value: execArgv.includes(file) ? execArgv : ['--require', file, ...execArgv] },
    });

  /** @type {(options: WorkerOptions) => boolean} */
  const mayMissFlag = ({ env, eval: isScript }) =>
    // Its own `env` lacks our NODE_OPTIONS, and Node runs no --import before a script.
    (typeof env === 'object' && env !== null) || (Boolean(isScript) && !isRequired);

  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct(Worker, args, newTarget) {
      const [filename, options] = args;
      /** @param {string[]} execArgv */
      const start = (execArgv) =>
        Reflect.construct(Worker, [filename, withFlag(options, execArgv)], newTarget);

      if (Array.isArray(options?.execArgv)) return start(options.execArgv);
      if (options != null && !options.execArgv && mayMissFlag(options)) {
        try {
          return start(process.execArgv);
        } catch (/** @type {any} */ error) {
          // V8's flags may be inherited but not named.
          if (error?.code !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
        }
      }
      return Reflect.construct(Worker, args, newTarget);
    },
  });
}

module.exports = { preloadInWorkers };
