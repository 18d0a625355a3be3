import { Presets, SingleBar } from 'cli-progress';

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
