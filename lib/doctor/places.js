'use strict';
// Turns V8's frames into places in the source that people wrote, and tells whose code they are.

const fs = require('node:fs');
const { SourceMap, findSourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { ownFolder } = require('../binary');

/** @typedef {{ function: string, file: string, line: number, column: number }} Place */

const PACKAGES = `${path.sep}node_modules${path.sep}`;

/** @type {Map<string, { map: SourceMap, base: URL } | undefined>} */
const sourceMaps = new Map();
let programPackage = '';

/** @param {string} script which may be installed in a node_modules folder itself */
function setProgram(script) {
  programPackage = script.slice(0, script.lastIndexOf(PACKAGES) + PACKAGES.length);
  if (!programPackage.endsWith(PACKAGES)) programPackage = '';
  else programPackage += script.slice(programPackage.length).split(path.sep)[0] + path.sep;
}

/** @param {string} name a path or a URL */
function toPath(name) {
  try {
    return name.startsWith('file:') ? fileURLToPath(name) : name;
  } catch {
    return name;
  }
}

/** @param {string} name */
const isOwn = (name) => toPath(name).startsWith(ownFolder);

/** @param {string} name true of the user's files and of packages, but not of Node's or actx's */
const isProgram = (name) => name !== '' && !name.startsWith('node:') && !isOwn(name);

/** @param {string} name */
function isUsers(name) {
  const file = toPath(name);
  const rest = file.startsWith(programPackage) ? file.slice(programPackage.length) : file;
  return isProgram(name) && !(path.sep + rest).includes(PACKAGES);
}

/** @param {string} file */
function loadSourceMap(file) {
  const base = pathToFileURL(file);
  // A loader that compiles in memory leaves its maps with Node.
  const known = findSourceMap(file);
  if (known) return { map: known, base };
  try {
    const links = fs.readFileSync(file, 'utf8').matchAll(/^\/\/# sourceMappingURL=(.+)$/gm);
    const link = [...links].at(-1)?.[1].trim();
    if (link === undefined) return undefined;
    if (link.startsWith('data:')) {
      const text = Buffer.from(link.slice(link.indexOf(',') + 1), 'base64').toString();
      return { map: new SourceMap(JSON.parse(text)), base };
    }
    const url = new URL(link, base);
    return { map: new SourceMap(JSON.parse(fs.readFileSync(url, 'utf8'))), base: url };
  } catch {
    // The place in the generated file is still of use.
    return undefined;
  }
}

/**
 * @param {Place} frame
 * @returns {Place}
 */
function toSource(frame) {
  const place = { ...frame, file: toPath(frame.file) };
  if (!isUsers(place.file)) return place;
  if (!sourceMaps.has(place.file)) sourceMaps.set(place.file, loadSourceMap(place.file));
  const { map, base } = sourceMaps.get(place.file) ?? {};
  const entry = map?.findEntry(frame.line - 1, frame.column - 1);
  if (map === undefined || entry === undefined || !('originalSource' in entry)) return place;
  const root = map.payload.sourceRoot?.replace(/[^/]$/, '$&/') ?? '';
  const source = URL.canParse(entry.originalSource) ? '' : root;
  return {
    function: frame.function,
    file: toPath(URL.parse(source + entry.originalSource, base?.href)?.href ?? place.file),
    line: entry.originalLine + 1,
    column: entry.originalColumn + 1,
  };
}

/**
 * The frames of the program and its packages, innermost first.
 * @param {Place[] | null | undefined} frames
 */
function programStack(frames) {
  return (frames ?? []).filter(({ file }) => isProgram(file)).map(toSource);
}

/** @param {Place[]} stack from programStack() */
function usersPlace(stack) {
  return stack.find(({ file }) => isUsers(file));
}

module.exports = { setProgram, isOwn, isProgram, isUsers, toSource, programStack, usersPlace };
