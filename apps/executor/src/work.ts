import type { Surroundings } from '#libs/checks';
import type { Progress } from '#libs/contracts';
import type { Claim, Ending } from './claim';

/** What a skill or a built-in has to hand for one attempt. */
export interface Workbench {
  /** Aborts on a cancel, a kill, the time limit or a lost lease. Nothing may be done after that. */
  signal: AbortSignal;
  surroundings: Surroundings;
  /** The whole secret store, decrypted. */
  secrets: ReadonlyMap<string, string>;
  /** Adds a line to the run's output, with secrets masked. */
  print(line: string): void;
  /** A heartbeat, with whichever totals have changed. They stand if the attempt is cut short. */
  beat(note: string, totals?: Partial<Progress>): void;
}

/** Work that is done inside the executor's own process. Once its signal aborts it ends promptly, in any way. */
export interface Work {
  run(claim: Claim, workbench: Workbench): Promise<Ending>;
}
