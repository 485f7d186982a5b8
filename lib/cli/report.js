'use strict';
// The doctor's report as text.

const path = require('node:path');
const { isUsers } = require('../doctor/places');
const { printable, paint } = require('./terminal');

const FINDINGS_MAX = 20;
const ROUTES_MAX = 10;
const FRAMES_MAX = 4;
const WIDTH = 84;
const HEADING_WIDTH = 13;

const KINDS = {
  crossed: { title: 'Context crossed', unit: 'read', place: 'read at' },
  lost: { title: 'Context lost', unit: 'read', place: 'read at' },
  blocked: { title: 'Loop blocked', unit: 'time', place: 'blocked at' },
  held: { title: 'Process held open', unit: 'time', place: 'made at' },
};

/** @type {Record<string, string>} */
const ROLES = {
  enterWith: 'enterWith() left the store in place',
  callback: 'this callback was handed over unbound',
  caller: 'the callback was called from here',
  promise: "it settled the request's promise",
  resource: 'it ran from a timer or connection made here',
  run: 'this run() ended before its thenable started',
};

/** @typedef {import('../doctor/casebook').Group} Group */
/** @typedef {import('../doctor/places').Place} Place */

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {Place} place */
function where({ file, line, column }) {
  const relative = path.isAbsolute(file) ? path.relative('.', file) : file;
  return `${relative.startsWith('..') ? file : relative}:${line}:${column}`;
}

/** @param {Place} place */
const frame = (place) => (place.function ? `${where(place)}  in ${place.function}` : where(place));

/** @type {(heading: string, lines: string[]) => string[]} */
const rows = (heading, lines) =>
  lines.map(
    (line, i) =>
      `  ${paint('dim', (i === 0 ? heading : '').padEnd(HEADING_WIDTH))}${printable(line)}`,
  );

/** @param {string} text */
const wrap = (text) => text.match(new RegExp(`\\S.{0,${WIDTH - 1}}(?= |$)`, 'g')) ?? [];

/** @param {Group} finding */
function summary({ kind, request, otherRequest, duration, ended, resource }) {
  const who = request ?? 'code outside any request';
  if (kind === 'crossed') return `${who} read the store of ${otherRequest}`;
  if (kind === 'lost') return `${who} read without its store`;
  if (kind === 'held') return `${resource}, left by ${who}`;
  return `${who} held it for ${duration} ms${ended ? '' : ' and had not let go'}`;
}

/** @param {Group} finding */
function describe(finding) {
  const { kind, count, place, stack, via, request, requests, fix } = finding;
  const users = stack.filter(({ file }) => isUsers(file));
  const frames = [...new Set((users.length > 0 ? users : stack).map(frame))];
  const others = requests.filter((label) => label !== request);
  const title = paint(kind === 'crossed' || kind === 'lost' ? 'red' : 'yellow', KINDS[kind].title);
  return [
    `${title}: ${printable(summary(finding))} (${counted(count, KINDS[kind].unit)})`,
    ...rows(
      KINDS[kind].place,
      place ? frames.slice(0, FRAMES_MAX) : ['a native call, which gives no stack'],
    ),
    ...rows(
      kind === 'lost' ? 'broken at' : 'carried by',
      via.map((line) => `${where(line)}  ${ROLES[line.role]}`),
    ),
    ...rows(
      'also in',
      wrap(others.slice(0, 3).join(', ') + (others.length > 3 ? ' and more' : '')),
    ),
    ...rows('fix', wrap(fix)),
  ];
}

/** @param {Record<string, number>} loopTime */
function describeRoutes(loopTime) {
  const routes = Object.entries(loopTime);
  const lines = routes.map(([route, ms]) => `  ${String(ms).padStart(7)} ms  ${printable(route)}`);
  if (lines.length > ROUTES_MAX) {
    lines.splice(ROUTES_MAX, Infinity, `  and ${lines.length - ROUTES_MAX} more: see --json`);
  }
  return [
    paint('bold', 'Event-loop time per route'),
    ...(lines.length > 0 ? lines : ['  none measured']),
  ];
}

/** @param {ReturnType<import('../doctor/casebook').Casebook['close']> & { endedBy: string }} report */
function formatReport({ findings, dropped, requests, sampled, loopTime, endedBy }) {
  const verdict = findings.length === 0 ? 'no findings' : counted(findings.length, 'finding');
  const ending = endedBy === 'exit' ? '' : `, ended by ${endedBy}`;
  const notes = [];
  if (findings.length > FINDINGS_MAX)
    notes.push(`${findings.length - FINDINGS_MAX} more: see --json.`);
  if (dropped > 0) notes.push(`${dropped} more did not fit in the report.`);
  if (sampled) notes.push('Under this load reads were sampled, so their counts are low.');
  const sections = [
    [paint('bold', `actx doctor: ${verdict} in ${counted(requests, 'request')}${ending}`)],
    ...findings.slice(0, FINDINGS_MAX).map(describe),
    notes,
    describeRoutes(loopTime),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

module.exports = { formatReport };
