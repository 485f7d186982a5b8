'use strict';
// Makes routes of paths: many paths that differ only in an id are one route.

const PATHS_MAX = 10;
const ID = /(?<=\/)(\d+|[\da-f-]{16,})(?=\/|$)/gi;

/**
 * @param {Record<string, number>} times by label
 * @returns {Record<string, number>} by route, in whole milliseconds, longest first
 */
function foldRoutes(times) {
  /** @type {Map<string, [string, number][]>} */
  const routes = new Map();
  for (const row of Object.entries(times)) {
    const route = row[0].replace(ID, ':id');
    if (!routes.get(route)?.push(row)) routes.set(route, [row]);
  }
  const rows = [...routes].flatMap(([route, paths]) =>
    paths.length > PATHS_MAX
      ? [/** @type {[string, number]} */ ([route, paths.reduce((sum, [, ms]) => sum + ms, 0)])]
      : paths,
  );
  return Object.fromEntries(
    rows.sort((a, b) => b[1] - a[1]).map(([route, ms]) => [route, Math.round(ms)]),
  );
}

module.exports = { foldRoutes };
