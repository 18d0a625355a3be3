import { StringDecoder } from 'node:string_decoder';
import { LIMITS, storable } from '#libs/contracts';
import type { OutputChunk } from '../attempt';
import { Backlog } from './backlog';
import { Masker } from './masker';
import type { Matcher } from './matcher';

const LAST_LINE_CHARS = 500;

/** Turns the bytes that a command prints into masked, capped chunks. */
export class Output {
  private readonly decoder = new StringDecoder('utf8');
  private readonly backlog = new Backlog(LIMITS.outputHeadChars, LIMITS.outputTailChars);
  private readonly masker: Masker;
  /** The end of what the command itself printed. */
  private recent = '';
  private midLine = false;

  constructor(matchers: readonly Matcher[]) {
    this.masker = new Masker(matchers);
  }

  /** The last line that is not blank, or the end of it. */
  get lastLine(): string {
    const lines = this.recent.trimEnd().split(/[\r\n]/);
    return (lines.at(-1) ?? '').slice(-LAST_LINE_CHARS).trim();
  }

  write(bytes: Buffer): void {
    this.add(this.masker.write(storable(this.decoder.write(bytes))));
  }

  end(): void {
    this.add(this.masker.write(this.decoder.end()) + this.masker.end());
  }

  /** A line of Midwatch's own. It must be masked already. */
  note(text: string): void {
    this.backlog.add(`${this.midLine ? '\n' : ''}[midwatch] ${text}\n`);
    this.midLine = false;
  }

  take(pastHead: number): OutputChunk[] {
    return this.backlog.take(pastHead);
  }

  private add(text: string): void {
    if (!text) return;
    this.backlog.add(text);
    this.midLine = !text.endsWith('\n');
    this.recent = (this.recent + text.slice(-2 * LAST_LINE_CHARS)).slice(-2 * LAST_LINE_CHARS);
  }
}
