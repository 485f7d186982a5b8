'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../support/program');
const support = require('../fixtures/doctor/support');

const { NO_BLOCKS, start, withReport, doctor, interruptAfter, markAt, useFolder } = support;
const run = (...args) => start(args).result;

/** A program that runs `body` for one request of its own, with a store. */
const serving = (body, target = '/path') => `
  const http = process.getBuiltinModule('http');
  const storage = new (process.getBuiltinModule('async_hooks').AsyncLocalStorage)();
  const waiting = [];
  setInterval(() => waiting.pop()?.(), 2).unref();
  const server = http.createServer((req, res) => storage.run({}, () => {
    ${body}
  }));
  server.listen(0, '127.0.0.1', () => {
    const socket = process.getBuiltinModule('net').connect(server.address().port, '127.0.0.1');
    socket.write(${JSON.stringify(`GET ${target} HTTP/1.0\r\n\r\n`)});
    socket.resume().on('close', () => console.log('answered'));
  });`;
const LOSES = 'waiting.push(() => { storage.getStore(); res.end(); server.close(); }); // read';

describe('the actx command', () => {
  const write = useFolder();

  it('has help, and a clear error for each mistake', async () => {
    const cases = [
      [['--help'], 0, /doctor .*\n.*trace/],
      [['doctor', '-h'], 0, /--strict/],
      [['trace', '--help'], 0, /--output/],
      [[], 2, /name a command/],
      [['cure'], 2, /unknown command "cure"/],
      [['doctor'], 2, /name the script/],
      [['doctor', 'absent.js'], 2, /cannot find the script absent.js/],
      [['doctor', '--fast', 'sound.js'], 2, /Unknown option '--fast'/],
      [['doctor', '--timeout', 'soon', 'sound.js'], 2, /--timeout needs a number/],
      [['trace', '-o', 'absent/trace.json', 'sound.js'], 2, /cannot write the trace: ENOENT/],
    ];
    for (const [args, code, text] of cases) {
      const result = await run(...args);
      assert.strictEqual(result.code, code);
      assert.match(code === 0 ? result.stdout : result.stderr, text);
    }
  });

  it('passes arguments, input, output and the exit code through', async () => {
    const script = write(
      'echo.js',
      `console.log(process.argv.slice(2), require.main === module);
      console.error('own');
      process.stdin.pipe(process.stdout);
      process.exitCode = 7;`,
    );
    const { child, result } = start(['doctor', '--strict', ...NO_BLOCKS, script, '--json', 'a b']);
    child.stdin.end('typed');
    const { code, stdout, stderr } = await result;
    assert.deepStrictEqual([code, stdout], [7, "[ '--json', 'a b' ] true\ntyped"]);
    assert.match(stderr, /^own\n\nactx doctor: no findings in 0 requests\n/);
  });

  it('reports after an uncaught exception', async () => {
    const body = "waiting.push(() => { storage.getStore(res); throw new Error('own'); });";
    const { code, stderr, report } = await doctor(...NO_BLOCKS, write('throws.js', serving(body)));
    assert.deepStrictEqual([code, report.findings[0].kind], [1, 'lost']);
    assert.match(stderr, /Error: own/);
  });

  it('leaves forks and workers to run, with one report', async () => {
    const script = write(
      'family.js',
      `const { Worker, isMainThread } = require('node:worker_threads');
      if (process.send) process.send('fork');
      else if (!isMainThread) console.log('worker');
      else require('node:child_process').fork(__filename).on('message', (text) => {
        console.log(text);
        new Worker(__filename);
      });`,
    );
    const { code, stdout, stderr } = await run('doctor', script);
    assert.deepStrictEqual([code, stdout], [0, 'fork\nworker\n']);
    assert.strictEqual(stderr.match(/actx doctor/g).length, 1);
  });

  describe('signals', () => {
    it('ends by Ctrl-C as the program does, and finds no fault in a listening server', async () => {
      const script = write('listens.js', `setInterval(() => {}, 9000);${serving('res.end();')}`);
      const args = ['doctor', '--json', ...NO_BLOCKS, script];
      const { signal, report } = withReport(await interruptAfter('answered', args));
      assert.deepStrictEqual([signal, report.endedBy, report.findings], ['SIGINT', 'SIGINT', []]);
    });

    it('finds the timer that a request left beside a listening server', async () => {
      const script = write('leaks.js', serving('res.end(); setTimeout(() => {}, 600000); // made'));
      const args = ['doctor', '--json', ...NO_BLOCKS, script];
      const [finding] = withReport(await interruptAfter('answered', args)).report.findings;
      assert.deepStrictEqual(
        [finding.request, finding.resource, markAt(finding.place)],
        ['GET /path', 'timer 600000 ms', 'made'],
      );
    });

    it("passes a signal on to the program's own listener, and names a child that it left", async () => {
      const script = write(
        'handles.js',
        `process.on('SIGTERM', () => process.exit(9));
        require('node:child_process').spawn('cat'); // made
        console.log('ready');`,
      );
      const { child, printed, result } = start(['doctor', '--json', ...NO_BLOCKS, script]);
      await printed('ready');
      child.kill('SIGTERM');
      const { code, report } = withReport(await result);
      assert.deepStrictEqual(
        [code, report.findings.map(({ cause, place }) => [cause, markAt(place)])],
        [9, [['child', 'made']]],
      );
    });

    it('exits with 0 at the timeout', async () => {
      const script = write('waits.js', 'setInterval(() => {}, 50);');
      const { report, code } = await doctor(...NO_BLOCKS, '--timeout', '0.3', script);
      assert.deepStrictEqual([report.endedBy, code], ['timeout', 0]);
    });

    it('reports a loop that never returns', async () => {
      const bodies = [
        'for (;;);',
        "/(a+)+$/.test('a'.repeat(99) + '!');",
        '(async () => { for (;;) await null; })();',
        "require('node:child_process').execSync('trap \"\" INT; cat', { stdio: 'inherit' });",
      ];
      const test = async (body, i) => {
        const script = write(
          `stuck${i}.js`,
          serving(`console.log('stuck');\n(function stuck() { ${body} })(); // stuck`),
        );
        const { child, printed, result } = start(['doctor', '--json', script]);
        await printed('stuck');
        child.kill('SIGINT');
        child.on('exit', () => child.stdin.end());
        const { signal, report } = withReport(await result);
        const { request, place } = report.findings.find(({ ended }) => ended === false);
        assert.deepStrictEqual([signal, request, markAt(place)], ['SIGINT', 'GET /path', 'stuck']);
      };
      await Promise.all(bodies.map(test));
    });
  });

  describe('the report', () => {
    it("follows an ES module's source map", async () => {
      const source = serving(LOSES);
      const { outputText, sourceMapText } = require('typescript').transpileModule(
        `interface Padding {\n}\n\n\n${source}`,
        {
          fileName: 'mapped.mts',
          compilerOptions: { sourceMap: true, target: 'es2022', removeComments: true },
        },
      );
      const original = write('mapped.mts', `interface Padding {\n}\n\n\n${source}`);
      write('mapped.mjs.map', sourceMapText);
      const { report } = await doctor(...NO_BLOCKS, write('mapped.mjs', outputText));
      const [{ place, via }] = report.findings;
      assert.deepStrictEqual(
        [place.file, markAt(place), markAt(via[0])],
        [original, 'read', 'read'],
      );
    });

    it('is plain text off a terminal, and shows no query string or password', async () => {
      const script = write('\x1b[31m\u202e.js', serving(LOSES, 'http://me:secret@host/a?secret'));
      const { stderr } = await run('doctor', ...NO_BLOCKS, script);
      assert.match(stderr, /Context lost: GET \/a read without its store \(1 read\)/);
      assert.match(
        stderr,
        /read at +.*\\u001b\[31m\\u202e\.js:7:.*\n(.*\n)* +fix +Bind(.*\n)*Event-loop time/,
      );
      assert.doesNotMatch(stderr, /secret|[^\P{Cc}\n]/u);
    });

    it('is published on channels as it is made', async () => {
      const listens = `require('node:diagnostics_channel').subscribe('actx.lost', (finding) => {
        console.log(finding.request, finding.place.line, storage.getStore());
      });`;
      const { stdout } = await doctor(...NO_BLOCKS, write('hears.js', serving(LOSES) + listens));
      assert.strictEqual(stdout, 'GET /path 7 undefined\nanswered\n');
    });

    it('shows each kind of finding in the example', async () => {
      const example = path.join(root, 'examples', 'doctor', 'server.js');
      const { stderr } = await interruptAfter('closed', ['doctor', '--threshold', '30', example]);
      assert.match(stderr, /Context crossed.*Context lost.*Loop blocked.*Process held open/s);
    });
  });

  describe('trace', () => {
    const eventsIn = (file) => JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8')));

    it('writes a labelled trace, and says how to open it', async () => {
      const script = write(
        'traced.js',
        serving('setTimeout(() => res.end(server.close() && ""), 1);'),
      );
      const { code, stderr } = await start(['trace', script], { cwd: path.dirname(script) }).result;
      assert.strictEqual(code, 0);
      assert.match(stderr, /wrote actx-trace\.json\n.*perfetto/);
      assert.match(eventsIn(path.join(script, '..', 'actx-trace.json')), /GET \/path/);
    });

    it('finishes the trace on Ctrl-C', async () => {
      const file = write('out.json', '');
      const args = ['trace', '-o', file, write('serves.js', serving('res.end();'))];
      assert.strictEqual((await interruptAfter('answered', args)).signal, 'SIGINT');
      assert.match(eventsIn(file), /GET \/path/);
    });
  });
});
