import type { OutputChunk } from '../attempt';

export const CHUNK_CHARS = 64 * 1024;

/** Output that is not delivered yet. It drops only what is neither in the head nor in the tail so far. */
export class Backlog {
  private readonly chunks: OutputChunk[] = [];
  /** Small writes, not yet joined into a chunk. */
  private fresh: string[] = [];
  private freshFrom = 0;
  private length = 0;

  constructor(
    private readonly headChars: number,
    private readonly tailChars: number,
  ) {}

  add(text: string): void {
    if (!text) return;
    this.fresh.push(text);
    this.length += text.length;
    if (this.length - this.freshFrom >= CHUNK_CHARS) this.seal();
  }

  /** All that is waiting of the head, and about `pastHead` characters after it. */
  take(pastHead: number): OutputChunk[] {
    const taken: OutputChunk[] = [];
    for (let left = pastHead; ;) {
      if (this.chunks.length === 0) this.seal();
      const next = this.chunks[0];
      if (!next || (next.offset >= this.headChars && left <= 0)) return taken;
      if (next.offset >= this.headChars) left -= next.text.length;
      taken.push(next);
      this.chunks.shift();
    }
  }

  private seal(): void {
    const text = this.fresh.join('');
    for (let start = 0; start < text.length;) {
      let end = Math.min(start + CHUNK_CHARS, text.length);
      if (text.codePointAt(end - 1)! > 0xffff) end--;
      this.chunks.push({ offset: this.freshFrom + start, text: text.slice(start, end) });
      start = end;
    }
    this.fresh = [];
    this.freshFrom = this.length;

    const middle = this.chunks.findIndex(({ offset }) => offset >= this.headChars);
    const tail = this.chunks.findIndex(({ offset, text }) => offset + text.length > this.length - this.tailChars);
    if (middle >= 0 && tail > middle) this.chunks.splice(middle, tail - middle);
  }
}
