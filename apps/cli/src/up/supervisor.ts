import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#libs/contracts';
import type { Child, Launch } from '#libs/embedded';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
/** A process that lived this long was well, and its pauses start over. */
const STEADY_MS = 30_000;

interface Listener {
  say: (line: string) => void;
  launched: (name: string, pid: number) => void;
}

/** Keeps named processes running until `stopping` aborts. */
export class Supervisor {
  private readonly children = new Map<string, Child>();

  constructor(
    private readonly stopping: AbortSignal,
    private readonly listener: Listener,
  ) {}

  /** Resolves once the process is ready. A first start that fails is an error; after that, it is always restarted. */
  async start(name: string, launch: () => Launch): Promise<void> {
    const child = await this.launch(name, launch);
    void this.keepRunning(name, launch, child);
  }

  /** Ends the current process. Unless `stopping` has aborted, another takes its place. */
  async end(name: string, signal: NodeJS.Signals, graceMs: number): Promise<void> {
    await this.children.get(name)?.stop(signal, graceMs);
  }

  private async launch(name: string, launch: () => Launch): Promise<Child> {
    this.stopping.throwIfAborted();
    const { child, ready } = launch();
    this.children.set(name, child);
    if (child.process.pid) this.noteLaunch(name, child.process.pid);
    await ready;
    return child;
  }

  private noteLaunch(name: string, pid: number): void {
    try {
      this.listener.launched(name, pid);
    } catch (error) {
      // As on a full disk. The process runs all the same, and must not be started twice.
      this.listener.say(`Could not record the pid of ${name}: ${messageOf(error)}`);
    }
  }

  private async keepRunning(name: string, launch: () => Launch, first: Child): Promise<void> {
    const ending = async (child: Child): Promise<string> => `${name} ended (${await child.ended}).`;
    let failure = ending(first);
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const since = performance.now();
      const reason = await failure;
      if (this.stopping.aborted) return;
      if (performance.now() - since >= STEADY_MS) pauseMs = FIRST_PAUSE_MS;
      this.listener.say(`${reason} Restarting it${pauseMs < 1000 ? '' : ` in ${Math.round(pauseMs / 1000)} s`}.`);
      failure = sleep(pauseMs, undefined, { signal: this.stopping })
        .then(() => this.launch(name, launch))
        .then(ending, messageOf);
    }
  }
}
