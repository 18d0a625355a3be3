import type { Decide, Read } from '#libs/contracts';

/** The log, as the meter needs it. `commit` waits out an outage, so every command here is safe to repeat. */
export interface Books {
  commit<Command, Reply>(decide: Decide<Command>, command: Command, reply: (read: Read) => Reply): Promise<Reply>;
}
