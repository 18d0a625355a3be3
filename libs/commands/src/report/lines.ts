import { isUtf8 } from 'node:buffer';

const NEWLINE = 0x0a;
const decoder = new TextDecoder();

export interface Line {
  number: number;
  text: string;
  /** Then `text` is only its start. */
  tooLong: boolean;
  /** It is not UTF-8. */
  garbled: boolean;
}

/** Splits bytes into lines, keeping no more than `maxBytes` of any. */
export class Lines {
  private parts: Buffer[] = [];
  private bytes = 0;
  private number = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onLine: (line: Line) => void,
  ) {}

  /** It keeps a view of `chunk`, which must not be used again. */
  write(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.add(chunk.subarray(start, end));
      this.endLine();
    }
    this.add(chunk.subarray(start));
  }

  /** Ends a last line that has no newline. */
  end(): void {
    if (this.bytes > 0) this.endLine();
  }

  private add(part: Buffer): void {
    if (part.length > 0 && this.bytes <= this.maxBytes) this.parts.push(part);
    this.bytes += part.length;
  }

  private endLine(): void {
    this.number++;
    if (this.bytes === 0) return;
    const bytes = Buffer.concat(this.parts);
    const text = decoder.decode(bytes).trim();
    const tooLong = this.bytes > this.maxBytes;
    this.parts = [];
    this.bytes = 0;
    if (text) this.onLine({ number: this.number, text, tooLong, garbled: !isUtf8(bytes) });
  }
}
