import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf, NO_PROGRESS, type DeadItem, type Progress, type StagedOutput } from '#libs/contracts';
import { secretsOfAll } from '#libs/secrets';
import type { CommandAttempt, CommandOutcome, CommandsOptions, RunningCommand } from './attempt';
import { HelperProcess } from './helper-process';
import { inheritedEnvironment, prepareLaunch, Unresolved } from './launch';
import { clearAbandoned } from './processes/workspace';
import { CANCELLED, KILLED, monotonicNow, TICK_MS, type Ending, type Failure, type Update } from './protocol';
import { resultOf } from './result';

const HELPER_DIED: Ending = {
  status: 'lost',
  exitCode: null,
  error: "killed because the executor's helper process died",
};

interface Open {
  attempt: CommandAttempt;
  killAt: number;
  /** Absent while the attempt is being prepared. */
  helper?: HelperProcess;
  progress: Progress;
  failure: Failure | null;
  deadItems: DeadItem[];
  outputs: StagedOutput[];
  resolve(outcome: CommandOutcome): void;
}

/** Runs the attempts of commands, through one helper process. */
export class Commands {
  private readonly graceMs: number;
  private readonly folder: string;
  private readonly inherited = inheritedEnvironment();
  private readonly open = new Map<number, Open>();
  /** All that `close` waits for. */
  private readonly unfinished = new Set<Promise<unknown>>();
  private helper?: HelperProcess;
  private lastId = 0;
  private closed = false;

  constructor({ graceMs = 10_000, folder = tmpdir() }: CommandsOptions = {}) {
    this.graceMs = graceMs;
    this.folder = resolve(folder);
    this.track(clearAbandoned(this.folder));
  }

  start(attempt: CommandAttempt): RunningCommand {
    const id = ++this.lastId;
    const killAt = killTime(attempt.leaseLeftMs);
    const done = new Promise<CommandOutcome>((resolve) => {
      this.open.set(id, { attempt, killAt, progress: NO_PROGRESS, failure: null, deadItems: [], outputs: [], resolve });
    });
    if (this.closed) this.end(id, KILLED);
    else void this.launch(id);
    return {
      extendLease: (leaseLeftMs) => this.extend(id, killTime(leaseLeftMs)),
      cancel: () => this.stop(id, 'cancel'),
      kill: () => this.stop(id, 'kill'),
      done,
    };
  }

  /** Kills what still runs, which ends as `lost`, and leaves no process or file behind. */
  async close(): Promise<void> {
    this.closed = true;
    for (const id of this.open.keys()) this.stop(id, 'kill');
    this.helper?.send({ type: 'close' });
    await Promise.all(this.unfinished);
  }

  private async launch(id: number): Promise<void> {
    const open = this.open.get(id) as Open;
    try {
      const launch = await prepareLaunch(open.attempt, this.inherited);
      if (!this.open.has(id)) return;
      open.helper = this.liveHelper();
      open.helper.shareSecrets([
        ...secretsOfAll(open.attempt.secrets).map(([, value]) => value),
        ...open.attempt.alsoMask,
      ]);
      open.helper.send({ type: 'start', id, launch, killAt: open.killAt, graceMs: this.graceMs });
    } catch (error) {
      open.failure = { class: error instanceof Unresolved ? 'tool' : 'unknown', message: messageOf(error) };
      this.end(id, { status: 'failed', exitCode: null, error: null });
    }
  }

  private liveHelper(): HelperProcess {
    if (this.helper?.alive) return this.helper;
    const helper = new HelperProcess(this.folder, (update) => this.receive(update));
    this.track(
      helper.gone.then(() => {
        for (const [id, open] of this.open) if (open.helper === helper) this.end(id, HELPER_DIED);
      }),
    );
    return (this.helper = helper);
  }

  private extend(id: number, killAt: number): void {
    const open = this.open.get(id);
    if (!open) return;
    open.killAt = killAt;
    open.helper?.send({ type: 'extend', id, killAt });
  }

  private stop(id: number, type: 'cancel' | 'kill'): void {
    const helper = this.open.get(id)?.helper;
    if (helper) helper.send({ type, id });
    else this.end(id, type === 'cancel' ? CANCELLED : KILLED);
  }

  private receive(update: Update): void {
    const open = this.open.get(update.id);
    if (!open) return;
    if (update.type === 'output') return open.attempt.onOutput(update.chunk);
    if (update.type === 'ended') return this.end(update.id, update.ending);
    const { progress, heartbeat, failure, deadItems, outputs } = update.reported;
    open.progress = progress;
    open.failure = failure;
    open.deadItems.push(...deadItems);
    open.outputs.push(...outputs);
    open.attempt.onProgress(progress, heartbeat, failure?.class === 'state' ? failure.message : undefined);
  }

  private end(id: number, ending: Ending): void {
    const open = this.open.get(id);
    this.open.delete(id);
    open?.resolve({
      result: resultOf(ending, open.progress, open.failure),
      deadItems: open.deadItems,
      outputs: open.outputs,
    });
  }

  private track(work: Promise<void>): void {
    this.unfinished.add(work);
    void work.then(() => this.unfinished.delete(work));
  }
}

/** Early enough that the helper has noticed, and the processes are gone, when the lease ends. */
function killTime(leaseLeftMs: number): number {
  return monotonicNow() + leaseLeftMs - TICK_MS - Math.min(leaseLeftMs / 10, 1000);
}
