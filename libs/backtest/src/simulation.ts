import { INSTALLATION, type IncidentClass, type LoggedEvent } from '#libs/contracts';
import type { Surroundings } from '#libs/incidents';
import { monitorFileStream } from '#libs/monitors';
import { readSettings, runbookStream, settingsStream } from '#libs/runs';
import { Alerter, type Witness } from './alerter';
import { Checker } from './checker';
import { patched, type Edits } from './edits';
import { Ingest } from './ingest';
import type { Survey } from './survey';
import { World } from './world';

/** One course that history could have taken: what happened outside, judged under one set of edits. */
export class Simulation {
  private readonly world = new World();
  private readonly alerter: Alerter;
  private readonly ingest: Ingest;
  private readonly checker: Checker;
  private started = false;

  constructor(
    private readonly edits: Edits,
    survey: Survey,
    surroundings: Surroundings,
    witness: Witness,
  ) {
    this.alerter = new Alerter(this.world, surroundings, witness);
    this.ingest = new Ingest(this.world, survey);
    this.checker = new Checker(this.world, survey);
  }

  /** An event from before the start, or from an archive, which stands as it was. */
  remember(event: LoggedEvent): void {
    this.checker.note(event);
    this.world.remember(this.started ? this.edited(event) : event);
    this.alerter.tidy();
  }

  /** The edits are in force from this time on. */
  start(time: number): void {
    const { world, edits } = this;
    this.started = true;
    world.now = time;
    for (const [name, patch] of edits.runner) {
      const saved = world.read(runbookStream, name);
      if (saved) world.put(runbookStream, name, { ...saved, definition: patched(saved.definition, patch) });
    }
    for (const [name, patch] of edits.monitor) {
      const saved = world.read(monitorFileStream, name);
      if (saved) world.put(monitorFileStream, name, { ...saved, definition: patched(saved.definition, patch) });
    }
    world.put(settingsStream, INSTALLATION, patched(readSettings(world.read), edits.settings.get(INSTALLATION)));
    for (const part of [this.alerter, this.ingest, this.checker]) part.start();
    this.alerter.holdsChanged();
  }

  /** Acts on at most `most` of the timers that are due by `time`, and says whether that was all. */
  runTo(time: number, most: number): boolean {
    const { world } = this;
    for (let acted = 0; acted < most; acted++) {
      this.alerter.catchUp();
      const timer = world.timers.take(time);
      if (!timer) {
        world.now = time;
        return true;
      }
      world.now = Math.max(world.now, timer.due);
      timer.act();
    }
    return false;
  }

  /** An event of the time that it has run to. As in the log, a whole commit is folded before any of it is judged. */
  meet(recorded: LoggedEvent): void {
    this.checker.note(recorded);
    const event = this.edited(recorded);
    if (!event.type.startsWith('incident.')) {
      if (!this.ingest.takes(event) && !this.checker.takes(event)) this.world.append([event]);
    } else if (
      event.type === 'incident.acknowledged' ||
      event.type === 'incident.snoozed' ||
      (event.type === 'incident.resolved' && event.data.how === undefined)
    ) {
      this.alerter.answer(event);
    }
  }

  hasOpen(subject: string, incidentClass: IncidentClass): boolean {
    return this.alerter.open(subject).some(({ incident }) => incident.class === incidentClass);
  }

  end(): void {
    this.alerter.foresee();
  }

  private edited(event: LoggedEvent): LoggedEvent {
    const { runner, monitor, settings } = this.edits;
    const { subject } = event;
    switch (event.type) {
      case 'runner.saved':
        return { ...event, data: { ...event.data, definition: patched(event.data.definition, runner.get(subject)) } };
      case 'monitor.saved':
        return { ...event, data: { ...event.data, definition: patched(event.data.definition, monitor.get(subject)) } };
      case 'settings.saved':
        return { ...event, data: { ...event.data, settings: patched(event.data.settings, settings.get(subject)) } };
      default:
        return event;
    }
  }
}
