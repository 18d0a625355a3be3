// The ingest service's part in a simulation: it is handed the recorded attempts once more.
import type { EventData, LoggedEvent, NewEvent, Read, StreamKind } from '#libs/contracts';
import {
  applyMonitors,
  attemptsByMonitor,
  monitorFileStream,
  monitorStream,
  passTime,
  pauseMonitor,
  proberStream,
  receiveAttempts,
} from '#libs/monitors';
import { DEFAULT_EXTERNAL_CHECK_URL } from '#libs/runs';
import { backAt, type Survey } from './survey';
import type { World } from './world';

/** What was concluded from attempts. For a monitor that is judged again, the simulation concludes its own. */
export const CONCLUSIONS = [
  'monitor.state_changed',
  'monitor.blinded',
  'monitor.sighted',
  'monitor.excused',
  'outage.opened',
  'outage.resolved',
] as const;

const CONCLUDED = new Set<string>(CONCLUSIONS);
/** Whoever is in the log had the right to report. */
const WELCOME = { network_label: '', status: 'enrolled', created_at: '' };
const SAVING = { externalCheckUrl: DEFAULT_EXTERNAL_CHECK_URL, by: '' };

export class Ingest {
  private readonly read: Read;

  constructor(
    private readonly world: World,
    private readonly survey: Survey,
  ) {
    this.read = reading(world.read, proberStream, WELCOME);
  }

  /** The attempts before now were not read. So streaks start anew and an open outage stays, as at a new revision. */
  start(): void {
    const { world } = this;
    for (const monitor of this.survey.monitors) {
      const standing = world.read(monitorStream, monitor);
      const file = world.read(monitorFileStream, monitor);
      if (!file || standing.status !== 'active') continue;
      const time = new Date(world.now).toISOString();
      const data = { ...file, monitor, by: '' };
      const saved = { type: 'monitor.saved', subject: monitor, data, time, traceparent: '' } as const;
      const { history, known } = monitorStream.evolve(standing, saved, monitor);
      world.put(monitorStream, monitor, { ...standing, history, known, older: [] });
    }
    world.serve(monitorStream, (monitor) => this.passTime(monitor));
  }

  /** Whether the event is this part's to deal with, which it then has. */
  takes(event: LoggedEvent): boolean {
    const { world } = this;
    if (event.type === 'attempts.recorded') this.receive(event);
    else if (!this.survey.monitors.has(event.subject)) return false;
    else if (event.type === 'monitor.saved') world.append(this.save(event.data));
    else if (event.type === 'monitor.paused') world.execute(pauseMonitor, event.data);
    else if (event.type === 'monitor.removed')
      world.execute(applyMonitors, { ...SAVING, monitors: [], remove: [event.subject] });
    else return CONCLUDED.has(event.type);
    return true;
  }

  private receive(event: LoggedEvent<'attempts.recorded'>): void {
    const { monitors } = this.survey;
    if (!event.data.monitor.some((name) => monitors.has(name))) return;
    const attempts = [...attemptsByMonitor(event)].flatMap(([name, own]) => (monitors.has(name) ? own : []));
    const batch = { prober: event.data.prober_id, attempts };
    this.world.append(receiveAttempts(this.read, batch, new Date(this.world.now)).events);
  }

  /** All that comes with a save, around the revision that the attempts name. Even an edit that undoes it keeps it. */
  private save(data: EventData['monitor.saved']): NewEvent[] {
    const command = { ...SAVING, monitors: [data], remove: [] };
    return applyMonitors(reading(this.read, monitorFileStream, null), command, new Date(this.world.now)).map((event) =>
      event.type === 'monitor.saved' ? { ...event, data } : event,
    );
  }

  private passTime(monitor: string): void {
    const { world, survey } = this;
    if (!survey.monitors.has(monitor)) return;
    const back = backAt(survey.ingestDown, world.now);
    if (back === undefined) world.execute(passTime, { monitor });
    else world.timers.set(`${monitorStream.name}/${monitor}`, back, () => this.passTime(monitor));
  }
}

function reading(read: Read, fixed: StreamKind<unknown>, state: unknown): Read {
  return <State>(kind: StreamKind<State>, id: string): State => (kind === fixed ? (state as State) : read(kind, id));
}
