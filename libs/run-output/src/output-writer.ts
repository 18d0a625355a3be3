import { LIMITS } from '#libs/contracts';
import type { Sql } from '#libs/event-log';

interface Chunk {
  /** Its place in everything that the attempt printed. */
  offset: number;
  text: string;
}

/** Stores one attempt's output, outside the log. Past the cap it keeps the head and the tail. */
export class OutputWriter {
  private unsaved: Chunk[] = [];
  private end = 0;
  private saving: Promise<void> = Promise.resolve();
  private waiting = false;

  constructor(
    private readonly sql: Sql,
    private readonly runId: string,
    private readonly attempt: number,
  ) {}

  write(chunk: Chunk): void {
    this.end = chunk.offset + chunk.text.length;
    this.unsaved.push(chunk);
    if (this.end > LIMITS.outputHeadChars + LIMITS.outputTailChars) {
      this.unsaved = this.unsaved.filter(
        ({ offset, text }) => offset < LIMITS.outputHeadChars || offset + text.length > this.tailStart(),
      );
    }
    // What fails to be saved stays here, for the next flush.
    if (!this.waiting) this.flush().catch(() => undefined);
  }

  /** Resolves once everything written so far is stored. */
  flush(): Promise<void> {
    this.waiting = true;
    const save = (): Promise<void> => this.save();
    return (this.saving = this.saving.then(save, save));
  }

  private tailStart(): number {
    return this.end - LIMITS.outputTailChars;
  }

  private async save(): Promise<void> {
    this.waiting = false;
    const chunks = [...this.unsaved];
    const last = chunks.at(-1);
    if (!last) return;
    const rows = chunks.map(({ offset, text }) => ({ start: offset, until: offset + text.length, text }));
    await this.sql.query(
      `with middle as (delete from run_output where run_id = $1 and attempt = $2 and start >= $4 and start < $5 and until <= $5)
       insert into run_output select $1, $2, * from json_to_recordset($3) as chunk (start bigint, until bigint, text text)
       on conflict do nothing`,
      [this.runId, this.attempt, JSON.stringify(rows), LIMITS.outputHeadChars, this.tailStart()],
    );
    this.unsaved = this.unsaved.filter(({ offset }) => offset > last.offset);
  }
}
