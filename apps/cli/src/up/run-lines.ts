import { setTimeout as sleep } from 'node:timers/promises';
import { cut, type CloudEvent, type EventData } from '#libs/contracts';
import { count, oneLine } from '../output/text';

const LINES_PER_SECOND = 10;
/** Past this, following the feed would cost the gateway and `up` time that the runs need. */
const FLOOD_PER_SECOND = 200;
const FLOOD_PAUSE_MS = 5000;
const RETRY_MS = 1000;
const NOTE_CHARS = 160;

type Completed = EventData['runner.completed'];

/** The feed of ended runs, after a position or else from now. */
export type Follow = (after: number | undefined, signal: AbortSignal) => AsyncIterable<CloudEvent>;

/** Prints a line for each ended run until `signal` aborts, and sums up those that come too fast to read. */
export async function printRuns(
  follow: Follow,
  after: number | undefined,
  print: (line: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const second = new Second(print);
  while (!signal.aborted) {
    let pauseMs = RETRY_MS;
    try {
      for await (const { position, data } of follow(after, signal)) {
        after = position;
        if (second.add(data as unknown as Completed) < FLOOD_PER_SECOND) continue;
        second.close();
        print(
          `Runs are ending too fast to list, so the next ${FLOOD_PAUSE_MS / 1000} s are left out. See \`midwatch runs\`.`,
        );
        [after, pauseMs] = [undefined, FLOOD_PAUSE_MS];
        break;
      }
    } catch {
      // The gateway is away, which the supervisor reports.
    }
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
  second.close();
}

/** The runs of one second. It opens with a run, so no timer ticks while nothing happens. */
class Second {
  private seen = 0;
  private readonly unlisted = new Map<string, number>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly print: (line: string) => void) {}

  /** Gives the number of runs in this second so far. */
  add(run: Completed): number {
    this.timer ??= setTimeout(() => this.close(), 1000);
    if (++this.seen <= LINES_PER_SECOND) this.print(lineOf(run));
    else this.unlisted.set(run.status, (this.unlisted.get(run.status) ?? 0) + 1);
    return this.seen;
  }

  close(): void {
    const statuses = [...this.unlisted].map(([status, runs]) => `${runs} ${status}`).join(', ');
    if (statuses) this.print(`… and ${count(this.seen - LINES_PER_SECOND, 'more run')}: ${statuses}`);
    clearTimeout(this.timer);
    this.timer = undefined;
    this.seen = 0;
    this.unlisted.clear();
  }
}

function lineOf({ runner, status, run_id, error, summary }: Completed): string {
  const note = cut(oneLine(error ?? summary ?? ''), NOTE_CHARS);
  return `${runner} ${status}  ${run_id}  ${note}`.trimEnd();
}
