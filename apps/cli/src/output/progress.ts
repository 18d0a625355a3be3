import { Presets, SingleBar } from 'cli-progress';
import { EXIT, Failure } from '../failure';

export type ShowProgress = (step: string, done: number, total: number) => void;

/** Draws a bar for each step of some work, on stderr and only on a terminal. */
export async function withProgressBar<T>(work: (show: ShowProgress) => Promise<T>): Promise<T> {
  // `linewrap` leaves the terminal's mode alone, which Ctrl-C could not undo.
  const options = { format: '{bar} {percentage}% {step}', clearOnComplete: true, linewrap: true };
  const bar = new SingleBar(options, Presets.shades_classic);
  try {
    return await work((step, done, total) => {
      if (!bar.isActive) bar.start(total, done, { step });
      bar.setTotal(total);
      bar.update(done, { step });
    });
  } finally {
    bar.stop();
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
    throw new Failure(EXIT.failed, `The ${work} failed: ${detail}`);
  });
}
