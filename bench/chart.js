'use strict';
// Draws the README's chart: how many times faster than the built-in, on a logarithmic axis.

const ROWS = {
  'store: getStore': 'getStore()',
  'store: run': 'run()',
  'store: bind and call': 'bind()',
  'store: await loop': 'await',
  'store: request of 10 spans and 40 awaits': 'request of 10 spans',
  'store: nextTick chain': 'nextTick()',
  'hooks: await with destroy too, delivered': 'await with a destroy hook',
};
const COLOURS = ['#c6dbef', '#6baed6', '#2171b5', '#08306b'];
const TICKS = [0.5, 1, 2, 5, 10, 20, 50];
const [WIDTH, TOP, BAR, GAP] = [720, 56, 12, 12];

const xOf = (ratio) => Math.round(300 + Math.log2(ratio) * 58);
const text = (x, y, content, more = '') => `<text x="${x}" y="${y}" ${more}>${content}</text>`;
const rect = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

function bar(ratio, y, colour) {
  const [from, to] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))];
  const label = `${ratio.toFixed(ratio < 10 ? 1 : 0)}x`;
  return (
    rect(from, y, to - from, BAR - 1, colour) + text(to + 4, y + BAR - 2, label, 'font-size="11"')
  );
}

function drawChart(runs) {
  const pitch = runs.length * BAR + GAP;
  const bottom = TOP + Object.keys(ROWS).length * pitch;
  const legend = runs.map(({ node }, i) => {
    const x = WIDTH - (runs.length - i) * 84;
    return rect(x, 15, 11, 11, COLOURS[i]) + text(x + 15, 25, `Node ${parseInt(node.slice(1))}`);
  });
  const axis = TICKS.map(
    (tick) =>
      rect(xOf(tick), TOP - 8, 1, bottom - TOP + 4, tick === 1 ? '#444' : '#e4e4e4') +
      text(xOf(tick), bottom + 12, `${tick}x`, 'text-anchor="middle"'),
  );
  const groups = Object.entries(ROWS).map(([key, title], row) => {
    const y = TOP + row * pitch;
    const bars = runs.map(({ rows }, i) => {
      const { builtin, actx } = rows[key].medians;
      return bar(builtin / actx, y + i * BAR, COLOURS[i]);
    });
    return text(16, y + pitch / 2, title) + bars.join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 24}" font-family="sans-serif" font-size="13" fill="#222">`,
    rect(0, 0, '100%', '100%', '#fff'),
    text(16, 25, 'Speed of actx over the built-in', 'font-weight="bold"'),
    ...legend,
    ...axis,
    ...groups,
    '</svg>\n',
  ].join('\n');
}

module.exports = { drawChart };
