// The alerter's part in a simulation. Like the service, it only hands each event and timer to its decision.
import type { Incident, LoggedEvent } from '#libs/contracts';
import {
  CAUSES,
  acknowledgeIncident,
  announceIncident,
  announceState,
  incidentStream,
  judge,
  judgePause,
  liveIncidents,
  recheckMonitor,
  recheckResolved,
  reconsiderMuted,
  resolveIncident,
  snoozeIncident,
  troubleStream,
  type Cause,
  type IncidentState,
  type Surroundings,
} from '#libs/incidents';
import type { World } from './world';

const CAUSE_TYPES = new Set<string>(CAUSES);
const TIDY_AFTER = 200;

type Answer = LoggedEvent<'incident.acknowledged' | 'incident.snoozed' | 'incident.resolved'>;

export interface Witness {
  paged(incident: Incident, at: number): void;
  resolved(incident: Incident, at: number): void;
}

export class Alerter {
  private tidyAt = TIDY_AFTER;

  constructor(
    private readonly world: World,
    private readonly surroundings: Surroundings,
    private readonly witness: Witness,
  ) {}

  start(): void {
    this.world.serve(incidentStream, (id) => this.announce(id));
    this.world.serve(troubleStream, (monitor) => this.world.execute(recheckMonitor, monitor));
  }

  catchUp(): void {
    const { news } = this.world;
    for (let next = 0; next < news.length; next++) this.handle(news[next] as LoggedEvent);
    news.length = 0;
    this.tidy();
  }

  /** Does to the simulated incident what a person did to the real one. Nobody answers a page that was not sent. */
  answer(event: Answer): void {
    const { world } = this;
    const { incident: real, by = '' } = event.data;
    const own = this.open(real.subject).find(
      ({ incident }) => incident.class === real.class && incident.dependency === real.dependency,
    )?.incident;
    if (!own || (real.paged && !own.paged)) return;
    const command = { incident_id: own.incident_id, by };
    if (event.type === 'incident.resolved') world.execute(resolveIncident, command);
    else if (event.type === 'incident.acknowledged') world.execute(acknowledgeIncident, command);
    else if (own.status === 'open')
      world.execute(snoozeIncident, { ...command, seconds: (Date.parse(event.data.until) - world.now) / 1000 });
  }

  open(subject: string): IncidentState[] {
    return liveIncidents(this.world.read, subject).filter(({ incident }) => incident.status !== 'resolved');
  }

  /** The pages that are still held, at the times when their holds end. */
  foresee(): void {
    for (const state of this.world.all(incidentStream).values()) {
      if (state?.verdict.page && state.incident.status === 'open' && state.paging.round === 0 && state.paging.due_at)
        this.witness.paged(state.incident, Date.parse(state.paging.due_at));
    }
  }

  /** Forgets the incidents that no decision can reach any more, so that memory does not grow with the history. */
  tidy(): void {
    const { world } = this;
    const incidents = world.all(incidentStream);
    if (incidents.size < this.tidyAt) return;
    const live = [...world.all(troubleStream).keys()].flatMap((subject) => liveIncidents(world.read, subject));
    const needed = new Set(
      live.flatMap(({ incident, verdict }) => [incident.incident_id, verdict.behind, verdict.beside]),
    );
    for (const [id, state] of incidents) if (state?.paging.closed && !needed.has(id)) incidents.delete(id);
    this.tidyAt = 2 * incidents.size + TIDY_AFTER;
  }

  private handle(event: LoggedEvent): void {
    const { world, surroundings } = this;
    if (CAUSE_TYPES.has(event.type)) return world.execute(judge, event as Cause);
    switch (event.type) {
      case 'monitor.paused':
        return world.execute(judgePause, event);
      case 'monitor.state_changed':
        return world.execute(announceState, { event, surroundings });
      case 'incident.resolved':
        this.witness.resolved(event.data.incident, world.now);
        this.reconsider(event);
        return world.execute(recheckResolved, event);
      case 'incident.announced':
        return event.data.incident.affected && !event.data.incident.paged ? this.reconsider(event) : undefined;
      case 'runner.silenced':
      case 'monitor.silenced':
        return this.holdsChanged(event.subject);
      case 'settings.saved':
        return this.holdsChanged();
      default:
        return;
    }
  }

  holdsChanged(subject?: string): void {
    for (const [id, state] of this.world.all(incidentStream)) {
      if (state?.paging.due_at && (subject ?? state.incident.subject) === state.incident.subject) this.announce(id);
    }
  }

  private announce(incident_id: string): void {
    const { world, surroundings } = this;
    const hadPaged = world.read(incidentStream, incident_id)?.paging.round !== 0;
    world.execute(announceIncident, { incident_id, lastGood: undefined, surroundings });
    const state = world.read(incidentStream, incident_id);
    if (state && !hadPaged && state.paging.round > 0) this.witness.paged(state.incident, world.now);
  }

  private reconsider({ position, data }: LoggedEvent<'incident.resolved' | 'incident.announced'>): void {
    const { incident_id, affected } = data.incident;
    const unlisted = [...(affected ? this.world.all(incidentStream).values() : [])].flatMap((state) =>
      state?.verdict.behind === incident_id ? state.incident.subject : [],
    );
    this.world.execute(reconsiderMuted, { incident_id, cause: position, unlisted });
  }
}
