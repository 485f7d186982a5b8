'use strict';

const assert = require('node:assert');
const { NO_BLOCKS, doctor, start, markAt, withReport } = require('../fixtures/doctor/support');

function findingFor(report, request) {
  const found = report.findings.filter((finding) => finding.request === request);
  assert.strictEqual(found.length, 1, `${request} in ${JSON.stringify(report.findings)}`);
  return found[0];
}

for (const framework of ['http', 'express', 'fastify']) {
  describe(`actx doctor on ${framework}`, () => {
    describe('contexts', () => {
      let faulty, fixed, sound;
      before(async () => {
        [faulty, fixed, sound] = await Promise.all([
          doctor(...NO_BLOCKS, '--strict', 'contexts.js', framework),
          doctor(...NO_BLOCKS, '--strict', 'contexts.js', framework, 'fixed'),
          doctor(...NO_BLOCKS, '--strict', 'sound.js', framework),
        ]);
      });

      for (const [request, kind, lines, fix] of [
        ['GET /pool/a', 'lost', { caller: 'shared timer' }, /bind\(callback\)/],
        ['GET /helper/a', 'lost', { caller: 'shared timer' }, /bind\(callback\)/],
        ['GET /awaited/a', 'lost', { callback: 'awaited read' }, /bind\(callback\)/],
        ['GET /deep/a', 'lost', { callback: 'deep callback' }, /bind\(callback\)/],
        ['GET /task/a', 'lost', { callback: 'task read' }, /bind\(callback\)/],
        ['GET /stored/a', 'lost', { run: 'stored run' }, /inside run\(\)/],
        ['GET /promised/a', 'lost', { caller: 'shared timer' }, /bind\(callback\)/],
        ['GET /listener/a', 'lost', { callback: 'listener read' }, /bind\(callback\)/],
        ['POST /body/a', 'lost', { callback: 'body read' }, /bind\(callback\)/],
        ['GET /thenable/a', 'lost', { run: 'thenable run' }, /inside run\(\)/],
        ['GET /batch/b', 'crossed', { caller: 'batcher' }, /bind\(callback\)/],
        ['GET /promisedBatch/b', 'crossed', { caller: 'batcher' }, /bind\(callback\)/],
        ['GET /handed/a', 'crossed', { caller: 'next request' }, /bind\(callback\)/],
        ['GET /enter/b', 'crossed', { enterWith: 'enterWith' }, /in place of enterWith/],
      ]) {
        it(`finds the ${kind} context of ${request}, with its lines`, () => {
          const finding = findingFor(faulty.report, request);
          assert.strictEqual(finding.kind, kind);
          assert.strictEqual(
            finding.otherRequest,
            kind === 'lost' ? undefined : request.replace(/.$/, (who) => (who === 'a' ? 'b' : 'a')),
          );
          assert.strictEqual(markAt(finding.place), 'getStore');
          assert.strictEqual(markAt(finding.stack[1]), `${request.split('/')[1]} read`);
          for (const [role, mark] of Object.entries(lines)) {
            assert.strictEqual(markAt(finding.via.find((line) => line.role === role)), mark);
          }
          assert.match(finding.fix, fix);
        });
      }

      it('counts every read that the program saw go wrong, worst first', () => {
        const { findings } = faulty.report;
        const counted = findings.reduce((sum, { count }) => sum + count, 0);
        assert.strictEqual(counted, faulty.stdout.trim().split('\n').length);
        assert.deepStrictEqual(findings[4].requests, ['GET /pool/a', 'GET /pool/b']);
        assert.deepStrictEqual(
          findings.slice(0, 4).map(({ kind }) => kind),
          Array(4).fill('crossed'),
        );
        assert.strictEqual(faulty.code, 1);
      });

      it('finds nothing once the fixes are applied', () => {
        assert.deepStrictEqual([fixed.report.findings, fixed.stdout, fixed.code], [[], '', 0]);
        assert.strictEqual(fixed.report.requests, faulty.report.requests);
      });

      it('finds nothing in sound code that looks like a fault', () => {
        assert.deepStrictEqual([sound.report.findings, sound.code], [[], 0]);
      });
    });

    it('names the request and line of each block, which the fix clears', async () => {
      const args = ['--threshold', '400', 'process.js', framework, 'blocks'];
      const [{ report, stderr }, fixed] = await Promise.all([
        doctor(...args),
        doctor(...args, 'fixed'),
      ]);
      for (const [name, cause] of Object.entries({ loop: 'computation', command: 'nativeCall' })) {
        const request = `GET /${name}/a`;
        const finding = findingFor(report, request);
        assert.deepStrictEqual([finding.kind, finding.cause, finding.count], ['blocked', cause, 1]);
        assert.strictEqual(markAt(finding.place), name);
        assert.ok(finding.duration >= 450 && report.loopTime[request] >= 400, stderr);
      }
      assert.doesNotMatch(stderr, /secret/);
      assert.deepStrictEqual(fixed.report.findings, []);
    });

    it('names what holds the process open, which the fix clears', async () => {
      const args = [...NO_BLOCKS, 'process.js', framework, 'leaks'];
      const { child, printed, result } = start(['doctor', '--json', ...args]);
      const [fixed] = await Promise.all([doctor(...args, 'fixed'), printed('closed')]);
      child.kill('SIGINT');
      const { findings } = withReport(await result).report;
      assert.deepStrictEqual(
        findings.map(({ kind, cause, request, place }) => [kind, cause, request, markAt(place)]),
        ['timer', 'socket', 'child', 'worker'].map((name) => [
          'held',
          name,
          `GET /${name}/a`,
          name,
        ]),
      );
      assert.deepStrictEqual([fixed.report.findings, fixed.report.endedBy], [[], 'exit']);
    });
  });
}

describe('actx doctor under load', () => {
  it('finds nothing in healthy traced apps, and still finds a fault among them', async () => {
    const { report, stdout } = await doctor(...NO_BLOCKS, 'load.js');
    assert.strictEqual(stdout, 'wrong /rare\n');
    assert.ok(report.requests > 1000);
    assert.deepStrictEqual(
      report.findings.map(({ kind, request }) => [kind, request]),
      [['lost', 'GET /rare']],
    );
  });
});

describe('actx doctor on real libraries', () => {
  const NEED_DATABASE = ['pg-client', 'pg-pool', 'knex'];
  const kinds = {
    'generic-pool': ['crossed'],
    // One read serves the whole batch: see "What cannot be detected" in docs/doctor.md.
    dataloader: [],
    multer: ['lost'],
    'pg-client': ['lost'],
    'pg-pool': ['crossed'],
    knex: ['lost'],
    rxjs: ['lost'],
    undici: ['crossed'],
    piscina: ['lost'],
    opentelemetry: ['crossed'],
  };
  for (const [name, expected] of Object.entries(kinds)) {
    it(`${name}: ${expected[0] ?? 'misses the fault'}, and no false alarm`, async function () {
      if (NEED_DATABASE.includes(name) && !process.env.PGHOST) this.skip();
      const args = [...NO_BLOCKS, `trial/${name}.js`];
      const [faulty, sound] = await Promise.all([doctor(...args), doctor(...args, 'sound')]);
      assert.match(faulty.stdout, /wrong/);
      assert.deepStrictEqual(
        [...new Set(faulty.report.findings.map(({ kind }) => kind))],
        expected,
      );
      assert.deepStrictEqual([sound.report.findings, sound.stdout, sound.code], [[], '', 0]);
    });
  }
});
