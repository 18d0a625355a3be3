import type { Update } from '../protocol';

/** Each is at most a chunk of output, or a report's totals. */
const MAX_UNWRITTEN = 64;

/** The helper's way to the executor. */
export class Channel {
  private unwritten = 0;
  private onWritten?: () => void;

  get congested(): boolean {
    return this.unwritten >= MAX_UNWRITTEN;
  }

  send(update: Update): void {
    this.unwritten++;
    // The callback also takes the error when the executor is gone.
    process.send?.(update, undefined, undefined, () => {
      if (--this.unwritten === 0) this.onWritten?.();
    });
  }

  written(): Promise<void> {
    return new Promise((resolve) => (this.unwritten === 0 ? resolve() : (this.onWritten = resolve)));
  }
}
