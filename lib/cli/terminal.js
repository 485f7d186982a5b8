'use strict';
// What the commands write goes to stderr, which leaves stdout to the program.

// Control characters, and the marks that break a line or turn the text's direction.
const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

/** @param {string} text from the program or its clients; valid JSON stays so */
function printable(text) {
  return text.replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** @type {(style: keyof STYLES, text: string) => string} */
function paint(style, text) {
  const { stderr } = process;
  return stderr.isTTY && stderr.hasColors() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** @param {string} text is written in full before this resolves */
function print(text) {
  return new Promise((resolve) =>
    process.stderr.once('error', resolve).write(`${text}\n`, resolve),
  );
}

module.exports = { printable, paint, print };
