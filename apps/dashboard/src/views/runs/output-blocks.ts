/** A block is drawn whole, and only while it is in sight. */
const BLOCK_CHARS = 4000;
// eslint-disable-next-line no-control-regex -- a terminal's colours and cursor movements
const ESCAPES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;

/** Adds text to a log that is kept in blocks. Each ends at a line's end, unless one line fills it. */
export function appended(blocks: string[], text: string): string[] {
  const result = blocks.slice(0, -1);
  const rest = ((blocks.at(-1) ?? '') + text).replace(ESCAPES, '').replace(/\r(?!$)\n?/g, '\n');
  let start = 0;
  while (rest.length - start > BLOCK_CHARS) {
    const block = rest.slice(start, start + BLOCK_CHARS);
    const length = block.lastIndexOf('\n') + 1 || block.length - Number(!block.isWellFormed());
    result.push(block.slice(0, length));
    start += length;
  }
  return start < rest.length ? [...result, rest.slice(start)] : result;
}
