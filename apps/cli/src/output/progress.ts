import { Presets, SingleBar } from 'cli-progress';
import { EXIT, Failure } from '../failure';
import { beforeNote } from './streams';

export type ShowProgress = (step: string, done: number, total: number) => void;

const TICK_MS = 1000;

/** Draws a bar for each step of some work. */
export function withProgressBar<T>(work: (show: ShowProgress) => Promise<T>): Promise<T> {
  return withLine('{bar} {percentage}% {step}', work);
}

/** For work of unknown length: after its first second, a line says what it is and how long it has taken. */
export function withWaitingLine<T>(step: string, work: Promise<T>): Promise<T> {
  const start = performance.now();
  return withLine('{step}', (show) => {
    const ticks = setInterval(
      () => show(`${step} (${Math.round((performance.now() - start) / 1000)} s)`, 0, 1),
      TICK_MS,
    );
    return work.finally(() => clearInterval(ticks));
  });
}

/** The line is on stderr, only on a terminal that can redraw it, and is gone when the work ends. */
async function withLine<T>(format: string, work: (show: ShowProgress) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => undefined);
  // `linewrap` leaves the terminal's mode alone, which Ctrl-C could not undo.
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  const clear = (): void => bar.stop();
  beforeNote.add(clear);
  try {
    return await work((step, done, total) => {
      if (!bar.isActive) bar.start(total, done, { step });
      bar.setTotal(total);
      bar.update(done, { step });
    });
  } finally {
    beforeNote.delete(clear);
    clear();
  }
}

type Message<Result> =
  | { kind: 'progress'; position: number; head: number }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; detail: string };

/** Shows how far some work has come through the log, and gives its result. */
export function withProgress<Result>(work: string, messages: AsyncIterable<Message<Result>>): Promise<Result> {
  return withProgressBar(async (show) => {
    let detail = 'it gave no result';
    for await (const message of messages) {
      if (message.kind === 'done') return message.result;
      if (message.kind === 'failed') detail = message.detail;
      else show(`${message.position}/${message.head} events`, message.position, message.head);
    }
    throw new Failure(EXIT.failed, `The ${work} failed: ${detail}\nRun \`midwatch doctor\`, and then try again.`);
  });
}
