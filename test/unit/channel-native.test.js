'use strict';

const assert = require('node:assert');
const { runProgram } = require('../support/program');

describe("the channel's native methods", () => {
  it('answer any arguments with a result or a coded error', async () => {
    const codes = await runProgram(() => {
      const { channel } = require('../../lib/native');
      const port = channel.openPort(() => {});
      const values = [undefined, null, -1, 0, 1, 2 ** 32, NaN, '*', 'x'.repeat(999), {}, () => {}];
      const codes = new Set();
      const methods = Object.values(port).flatMap((group) => Object.values(group));
      for (const method of [channel.openPort, ...methods]) {
        for (const [a, b] of values.flatMap((a) => values.map((b) => [a, b]))) {
          for (const c of [undefined, 1]) {
            try {
              method.call(c, a, b, c, Symbol());
            } catch (error) {
              codes.add(error.code);
            }
          }
        }
      }
      return [...codes].sort();
    });
    assert.deepStrictEqual(codes, ['ERR_INVALID_ARG_TYPE', 'ERR_OUT_OF_RANGE']);
  });

  it('keep a listed name alive while its visitor removes it', async () => {
    const visited = await runProgram(() => {
      const { names } = require('../../lib/native').channel.openPort(() => {});
      const ids = ['a', 'b', 'c'].map((name) => names.add(name));
      const visited = [];
      names.forEachMatch((name) => {
        visited.push(name);
        ids.splice(0).forEach((id) => names.remove(id));
      }, '*');
      names.forEachMatch((name) => visited.push(name), '*');
      return visited;
    });
    assert.deepStrictEqual(visited, ['a', 'b', 'c']);
  });

  it('keep their counts when the buffer over them is detached', async () => {
    const count = await runProgram(() => {
      const { names } = require('../../lib/native').channel.openPort(() => {});
      const id = names.add('counted');
      const page = names.page(0);
      new Uint32Array(page)[id] = 7;
      try {
        structuredClone(page, { transfer: [page] });
      } catch (error) {
        if (error.name !== 'DataCloneError') throw error;
      }
      globalThis.gc();
      let count;
      names.forEachMatch((_, subscribers) => (count = subscribers), 'counted');
      return count;
    });
    assert.strictEqual(count, 7);
  });
});

describe("what actx assumes of Node's channels", () => {
  const codeAfter = (sabotage) =>
    runProgram(
      (builtin, source) => {
        new Function('builtin', `(${source})(builtin)`)(require('node:diagnostics_channel'));
        try {
          require('actx').observe('a*', builtin.hasSubscribers);
        } catch (error) {
          return [error.code, Object.hasOwn(builtin.Channel.prototype, 'name')];
        }
      },
      { subject: 'builtin', args: [sabotage.toString()] },
    );
  const refused = ['ERR_ACTX_UNSUPPORTED_NODE', false];

  it('includes that they show their subscribers', async () => {
    const hide = (builtin) => {
      const { channel } = builtin;
      builtin.channel = (name) =>
        new Proxy(channel(name), {
          get: (real, key) => (key[0] === '_' ? undefined : real[key].bind(real)),
        });
    };
    assert.deepStrictEqual(await codeAfter(hide), refused);
  });

  it('includes that a numbered one shows its number, or else every name goes to Node', async () => {
    const namesInNode = (index) =>
      runProgram(
        (builtin, index) => {
          const made = [];
          require('node:diagnostics_channel').channel = (name) => {
            const real = Object.assign(builtin.channel(name), { _index: index ?? undefined });
            if (String(name).startsWith('name')) made.push(name);
            return real;
          };
          for (const name of ['name1', 'name2', 'name3']) require('actx').channel(name);
          return made;
        },
        { subject: 'builtin', args: [index] },
      );
    assert.deepStrictEqual(await namesInNode(null), ['name1', 'name2', 'name3']);
    assert.deepStrictEqual(await namesInNode(600), ['name1', 'name1']);
  });

  it('includes that a new one is given its name by assignment', async () => {
    const bypass = (builtin) => {
      builtin.Channel = class {};
    };
    assert.deepStrictEqual(await codeAfter(bypass), refused);
  });
});
