// The checker's part in a simulation: it judges productivity from what the recorded runs produced.
import type { LoggedEvent } from '#libs/contracts';
import { checkEveryMs, exemption, judgeProduced, recordCheck, windowStart, type Verdict } from '#libs/health';
import type { Stretch } from '#libs/pings';
import { isStopped, runbookStream, runnerStream, type Runbook } from '#libs/runs';
import { hasCounter } from './edits';
import { backAt, type Survey } from './survey';
import { Tally } from './tally';
import type { World } from './world';

export class Checker {
  private readonly tallies = new Map<string, Tally>();
  /** The runners whose real definitions have the rule. Only then is the checker's own downtime recorded. */
  private readonly checked = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly survey: Survey,
  ) {
    // Downtime makes a count start earlier, by one more window at most.
    for (const [runner, windowMs] of survey.runners) this.tallies.set(runner, new Tally(2 * windowMs));
  }

  start(): void {
    for (const runner of this.tallies.keys()) this.plan(runner, this.world.now);
  }

  /** It is shown every event as it was recorded, those before the start too. */
  note({ type, subject, time, data }: LoggedEvent): void {
    if (type === 'runner.completed' && data.status === 'succeeded' && !data.dry_run)
      this.tallies.get(subject)?.add(Date.parse(time), data.produced ?? 0);
    if (type !== 'runner.saved') return;
    if (data.definition.health?.productivity) this.checked.add(subject);
    else this.checked.delete(subject);
  }

  /** Whether it makes this check itself. A recorded one, like a save, shows the beat that the real checker had. */
  takes({ type, subject, data }: LoggedEvent): boolean {
    if (!this.tallies.has(subject)) return false;
    const isCheck = (type === 'check.failed' || type === 'check.passed') && data.layer === 'productivity';
    if (isCheck || type === 'runner.saved' || type === 'runner.removed') this.plan(subject, this.world.now);
    return isCheck && !hasCounter(this.world.read(runbookStream, subject)?.definition.health?.productivity);
  }

  private plan(runner: string, due: number): void {
    this.world.timers.set(`check/${runner}`, due, () => this.check(runner));
  }

  private check(runner: string): void {
    const { world, survey } = this;
    const runbook = world.read(runbookStream, runner);
    if (!runbook) return;
    const rules = runbook.removed ? undefined : runbook.definition.health?.productivity;
    if (hasCounter(rules)) return;
    const down = this.checked.has(runner) ? survey.checkerDown : survey.ingestDown;
    const back = backAt(down, world.now);
    if (back !== undefined) return this.plan(runner, back);

    const everyMs = checkEveryMs(runbook.definition);
    const results = rules ? [this.judge(runbook, rules, down)] : [];
    const check = { runner, layer: 'productivity', results, began: world.now, repeatAfterMs: everyMs * 0.9 } as const;
    if (!results[0]?.excused) world.execute(recordCheck, check);
    if (rules) this.plan(runner, world.now + everyMs);
  }

  private judge({ definition }: Runbook, rules: { window: number; min: number }, down: Stretch[]): Verdict {
    const { read, now } = this.world;
    const { runner, max_runtime_seconds } = definition;
    const iso = (time: number): string => new Date(time).toISOString();
    const expectation = {
      ...rules,
      max_runtime_seconds,
      stopped: isStopped(read, runner),
      activeSince: Date.parse(read(runnerStream, runner).active_since),
      gaps: down
        .filter(({ until }) => until <= now && until > now - rules.window * 1000)
        .map(({ from, until }) => ({ from: iso(from), until: iso(until) })),
    };
    const produced = (this.tallies.get(runner) as Tally).since(windowStart(expectation, now).getTime());
    return exemption(expectation, now) ?? judgeProduced(expectation, produced, now);
  }
}
