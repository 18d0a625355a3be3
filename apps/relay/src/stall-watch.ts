import { WORK_QUEUE, dropQueue, hungryPlacements, workSubject } from '#libs/bus';
import { dueStreams, earliestTimer } from '#libs/event-log';
import type { Logger } from '#libs/platform';
import { runStream } from '#libs/runs';
import type { Duty } from './duty';

/** Longer than a sweep, which gets its chance first. */
const LOOK_MS = 6000;

/** Notices a broker that keeps runs from an executor that asks for them, and has the work queue made again. */
export class StallWatch {
  /** The oldest ready run of each hungry placement, at the last look. */
  private seen = new Map<string, string>();

  constructor(private readonly logger: Logger) {}

  async look({ link, sql }: Duty): Promise<number> {
    const before = this.seen;
    this.seen = new Map();
    const longAgo = new Date(Date.now() - LOOK_MS);
    if ((await earliestTimer(sql, runStream)) > longAgo.getTime()) return LOOK_MS;
    for (const placement of await hungryPlacements(link)) {
      for await (const [oldest] of dueStreams(sql, runStream, longAgo, placement)) {
        if (oldest) this.seen.set(workSubject(placement), oldest.id);
        break;
      }
    }
    if ([...this.seen].some(([subject, id]) => before.get(subject) === id)) {
      this.logger.warn('The broker is not handing out runs that are ready, so its work queue is being made again.');
      this.seen.clear();
      await dropQueue(link, WORK_QUEUE);
    }
    return LOOK_MS;
  }
}
