// Each type in CHANNEL_TRAITS has a folder of its name here: `keys.ts` exports `Keys`, and `send.ts` exports `send`.
import { createRequire } from 'node:module';
import { CHANNEL_TYPES, type Channel } from '#libs/contracts';
import type { Section } from '#libs/file-keys';
import type { Sender } from './sender';

const load = createRequire(__filename);

/** All are loaded at the start, so that a page never depends on reading a file. */
export const SENDERS = Object.fromEntries(
  CHANNEL_TYPES.map((type) => [type, (load(`./${type}/send`) as { send: Sender<Channel> }).send]),
) as Record<Channel['type'], Sender<Channel>>;

/** Loaded on demand, since only a process that checks files needs the validator. */
export function channelKeys(type: Channel['type']): Section<Channel> {
  return (load(`./${type}/keys`) as { Keys: Section<Channel> }).Keys;
}
