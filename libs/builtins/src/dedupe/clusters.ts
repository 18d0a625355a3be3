// MinHash with banding: texts meet only when a band of their signatures agrees, and then are compared exactly.
import { groupBy } from '../words';

// Looked up once: in a sandbox such as Jest's, each use of a global is slow.
const { imul, min } = Math;

/** How often a pair that is exactly at the threshold may fail to meet. */
const MISS_RATE = 0.01;
/** In a crowded bucket a text meets only this many others, which keeps the work linear. */
const NEIGHBOURS = 16;

export interface Text {
  words: string[];
  /** Only texts of one block can be duplicates. */
  block: string;
}

export interface Clustering {
  /** The indexes of each group of two or more, in order. */
  clusters: number[][];
  comparisons: number;
}

function mix(value: number): number {
  const first = imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

function hashOf(text: string, from = 0, to = text.length): number {
  let hash = 0;
  for (let at = from; at < to; at++) hash = mix(hash + text.charCodeAt(at));
  return hash;
}

/** The sorted hashes of each word's three-letter pieces, so the order of words does not matter. */
function piecesOf(words: string[]): Int32Array {
  const pieces = new Set<number>();
  for (const word of words)
    for (let at = 0, padded = ` ${word} `; at < word.length; at++) pieces.add(hashOf(padded, at, at + 3));
  return Int32Array.from(pieces).sort();
}

function similarity(a: Int32Array, b: Int32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const [x, y] = [a[i] as number, b[j] as number];
    if (x <= y) i++;
    if (y <= x) j++;
    if (x === y) shared++;
  }
  return shared / (a.length + b.length - shared);
}

function bandKey(pieces: Int32Array, band: number, rows: number, block: number): number {
  let key = block;
  for (let row = 0; row < rows; row++) {
    const seed = mix(band * rows + row + 1);
    let least = 0x7fffffff;
    for (let at = 0; at < pieces.length; at++) least = min(least, imul((pieces[at] as number) ^ seed, seed | 1));
    key = mix(key + least);
  }
  return key;
}

export function findClusters(texts: Iterable<Text>, threshold: number): Clustering {
  const rows = threshold === 1 ? 8 : Math.min(8, Math.max(3, Math.floor(Math.log(0.13) / Math.log(threshold))));
  const bands = Math.max(1, Math.ceil(Math.log(MISS_RATE) / Math.log(1 - threshold ** rows)));
  const sets = Array.from(texts, ({ words, block }) => ({ pieces: piecesOf(words), block, salt: hashOf(block) }));
  const parents = Int32Array.from(sets.keys());
  const rootOf = (index: number): number => {
    let at = index;
    while (parents[at] !== at) at = parents[at] = parents[parents[at] as number] as number;
    return at;
  };

  let comparisons = 0;
  const earlier = new Int32Array(sets.length);
  for (let band = 0; band < bands; band++) {
    const newest = new Map<number, number>();
    sets.forEach(({ pieces, block, salt }, index) => {
      if (pieces.length === 0) return;
      const key = bandKey(pieces, band, rows, salt);
      let other = (earlier[index] = newest.get(key) ?? -1);
      newest.set(key, index);
      for (let met = 0; other >= 0 && met < NEIGHBOURS; met++, other = earlier[other] as number) {
        const theirs = sets[other];
        if (theirs?.block !== block || rootOf(other) === rootOf(index)) continue;
        comparisons++;
        if (similarity(pieces, theirs.pieces) >= threshold) parents[rootOf(index)] = rootOf(other);
      }
    });
  }
  return { clusters: [...groupBy(sets.keys(), rootOf).values()].filter(({ length }) => length > 1), comparisons };
}
