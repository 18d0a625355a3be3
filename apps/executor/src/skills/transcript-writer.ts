import { AGENT_LIMITS, cut, mapStrings, storable, type Step } from '#libs/contracts';
import type { Sql } from '#libs/event-log';
import { persist } from '../persist';

const { stepChars, transcriptChars, transcriptSteps } = AGENT_LIMITS;
const FULL: Step = { kind: 'note', text: 'The transcript is over its limit. No more is kept.' };

interface Row {
  step: number;
  at: Date;
  chars: number;
  entry: Step;
}

/** Stores one attempt's steps as they happen, so they can be watched and outlast a dead executor. */
export class TranscriptWriter {
  private readonly waiting: Row[] = [];
  private writing: Promise<void> = Promise.resolve();
  private steps = 0;
  private chars = 0;
  private full = false;

  constructor(
    private readonly sql: Sql,
    private readonly runId: string,
    private readonly attempt: number,
    private readonly onFault: (error: unknown) => void,
  ) {}

  add(step: Step): void {
    if (this.full) return;
    this.full = this.steps + 1 >= transcriptSteps || this.chars >= transcriptChars;
    const entry = mapStrings(this.full ? FULL : step, (text) => storable(cut(text, stepChars)));
    const chars = JSON.stringify(entry).length;
    this.chars += chars;
    if (this.waiting.push({ step: ++this.steps, at: new Date(), chars, entry }) > 1) return;
    this.writing = this.writing.then(() => this.write(this.waiting.splice(0))).catch(this.onFault);
  }

  /** Resolves once every step is stored. It waits out an outage. */
  flush(): Promise<void> {
    return this.writing;
  }

  private async write(rows: Row[]): Promise<void> {
    await persist(() =>
      this.sql.query(
        `insert into run_steps select $1, $2, step, at, chars, entry
         from jsonb_to_recordset($3) as added(step integer, at timestamptz, chars integer, entry jsonb)
         on conflict do nothing`,
        [this.runId, this.attempt, JSON.stringify(rows)],
      ),
    );
  }
}
