import { NO_IDS, Refusal, type NewEvent, type Rating, type Read, type StreamKind } from '#libs/contracts';
import { noSuchRun, runStream } from '#libs/runs';

interface RateRun {
  run_id: string;
  rating: Rating | null;
  by: string;
}

export const ratingStream: StreamKind<Rating | null> = {
  name: 'rating',
  initial: null,
  idsOf: (event) => (event.type === 'run.rated' ? [event.data.run_id] : NO_IDS),
  evolve: (rating, event) => (event.type === 'run.rated' ? event.data.rating : rating),
};

export function rateRun(read: Read, { run_id, rating, by }: RateRun): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase === 'absent') throw noSuchRun(run_id);
  if (run.phase !== 'ended') throw new Refusal('conflict', `${run_id} has not ended. Rate it once it has.`);
  if (read(ratingStream, run_id) === rating) return [];
  return [{ type: 'run.rated', subject: run.runner, data: { run_id, runner: run.runner, rating, by } }];
}
