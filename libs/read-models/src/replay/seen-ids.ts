/** 4 MiB. At two million ids it mistakes one new id in a hundred for a seen one, which only costs that id a lookup. */
const WORDS = 2 ** 20;

/** A Bloom filter: it remembers ids in fixed memory, and never takes a seen one for new. */
export class SeenIds {
  private readonly words = new Int32Array(WORDS);

  /** Remembers an id, and tells whether it may have been seen before. */
  add(id: string): boolean {
    // Two hashes of the FNV kind. One picks a word and the other three bits in it, so an id touches memory once.
    let [place, bits] = [0x811c9dc5, 0x9e3779b9];
    for (let index = 0; index < id.length; index++) {
      const code = id.charCodeAt(index);
      place = Math.imul(place ^ code, 0x01000193);
      bits = Math.imul(bits ^ code, 0x85ebca6b);
    }
    place = (place ^ (place >>> 16)) & (WORDS - 1);
    const mask = (1 << (bits >>> 27)) | (1 << (bits >>> 22)) | (1 << (bits >>> 17));
    const word = this.words[place] as number;
    this.words[place] = word | mask;
    return (word & mask) === mask;
  }
}
