import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { Fact, StreamKind } from '#libs/contracts';
import { Database, EventLog, actOnDue, dueStreams, lastSuccess, serveTimers } from '#libs/event-log';
import {
  announceIncident,
  batchStream,
  incidentStream,
  recheckMonitor,
  sendBatch,
  troubleStream,
} from '#libs/incidents';
import { Loops } from '#libs/platform';
import { Courier } from './courier';
import { AlerterSurroundings } from './surroundings';

const LONGEST_SLEEP_MS = 2000;
const END_OF_TIME = new Date('9999-01-01');

/** Turns incidents into notices: at once when it is asked to, and otherwise as their timers fall due. */
@Injectable()
export class Announcer implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly courier: Courier,
    private readonly surroundings: AlerterSurroundings,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('incident timers', () =>
      this.serve(incidentStream, (id, state) => this.announce(id, state?.incident.subject, state?.cause)),
    );
    this.loops.start('batch timers', () => this.serve(batchStream, (id) => this.send(id)));
    this.loops.start('recheck timers', () =>
      this.serve(troubleStream, async (id) => this.announceNews(await this.log.execute(recheckMonitor, id), 0)),
    );
  }

  /** Each of these has set its incident's timer too. This only saves the wait for it. */
  async announceNews(facts: Fact[], position: number): Promise<void> {
    const news = facts.flatMap(({ type, data }) => {
      const isNews =
        type === 'incident.repeated' ? data.raised : type !== 'incident.paged' && type !== 'incident.widened';
      return isNews && 'incident' in data && data.incident ? data.incident : [];
    });
    await Promise.all(news.map(({ incident_id, subject }) => this.announce(incident_id, subject, position)));
  }

  /** `cause` is a position: the last good run is the one before it. */
  async announce(incident_id: string, subject = '', cause = 0): Promise<void> {
    const lastGood = (await lastSuccess(this.database, subject, cause))?.time;
    const events = await this.log.execute(announceIncident, { incident_id, lastGood, surroundings: this.surroundings });
    if (events.length > 0) this.courier.wake();
  }

  /** Looks again at the pages that wait, whose hold or route may have changed. */
  async reconsider(subject?: string): Promise<void> {
    const like = subject === undefined ? undefined : { incident: { subject } };
    for await (const page of dueStreams(this.database, incidentStream, END_OF_TIME, like)) {
      await Promise.all(page.map(({ id, state }) => this.announce(id, state?.incident.subject, state?.cause)));
    }
  }

  private async send(batch_id: string): Promise<void> {
    await this.log.execute(sendBatch, { batch_id, surroundings: this.surroundings });
    this.courier.wake();
  }

  private async serve<State>(
    kind: StreamKind<State>,
    act: (id: string, state: State) => Promise<void>,
  ): Promise<number> {
    const waitMs = await serveTimers(this.database, kind, (now) =>
      actOnDue(this.database, kind, now, ({ id, state }) => act(id, state)),
    );
    return Math.min(waitMs, LONGEST_SLEEP_MS);
  }
}
