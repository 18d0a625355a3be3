import { addCopies } from '#libs/bus';
import { DEAD_STREAM, EVENTS_STREAM, WORK_STREAM } from '#libs/contracts';
import type { Duty } from './duty';

const LOOK_MS = 10_000;

/** A stream lacks copies if it was made while a node was away, or before MIDWATCH_NATS_REPLICAS was raised. */
export async function keepCopies({ link }: Duty): Promise<number> {
  if (link.replicas === 1) return Infinity;
  for (const stream of [EVENTS_STREAM, WORK_STREAM, DEAD_STREAM]) await addCopies(link, stream);
  return LOOK_MS;
}
