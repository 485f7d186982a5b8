'use strict';
// What to do about a finding, by its cause.

const FIXES = {
  callback:
    'Bind the callback where you hand it over: AsyncLocalStorage.bind(callback). ' +
    'Or await a promise, and read the store after the await.',
  thenable: 'Await the thenable inside run(): storage.run(store, async () => await thenable).',
  enterWith:
    'Use storage.run(store, fn) in place of enterWith(), which lasts into the next listener, ' +
    'and give each listener its own context with AsyncLocalStorage.bind(listener).',
  computation:
    'Move the work to a worker thread, or split it and await setImmediate() between the parts. ' +
    'Awaiting a settled promise does not let the loop turn.',
  nativeCall:
    'Use the asynchronous form of the call, such as exec() for execSync(), ' +
    'or move it to a worker thread.',
  timer: 'Clear the timer when it is no longer needed, or call timer.unref().',
  child: 'Wait for the child, end it with child.kill(), or call child.unref().',
  worker: 'Call worker.terminate() when it is no longer needed, or worker.unref().',
  socket: 'Close the socket with end() or destroy(), or call socket.unref().',
  handle: 'Close it when it is no longer needed, or call its unref().',
};

module.exports = { FIXES };
