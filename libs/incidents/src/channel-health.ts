// A channel that has stopped taking notices wakes nobody, so that must show before the next page.
import {
  INSTALLATION,
  LIMITS,
  NO_IDS,
  OWNER_MAIL,
  cut,
  derivedId,
  type Delivery,
  type NewEvent,
  type Read,
  type Settings,
  type StreamKind,
} from '#libs/contracts';
import { endsInOutbox } from './routing';
import { oneLine } from './wording';

/** A channel's name may hold any character. */
const idOf = (channel: string): string => derivedId('chn', channel);

/** Since when a channel has been failing, and what it said then. */
export const channelStream: StreamKind<{ since: string; detail: string } | null> = {
  name: 'channel',
  initial: null,
  idsOf: ({ type, data }) =>
    type === 'channel.failed' || type === 'channel.recovered' ? [idOf(data.channel)] : NO_IDS,
  evolve: (_, event) => (event.type === 'channel.failed' ? { since: event.time, detail: event.data.detail } : null),
};

interface ObserveChannel {
  channel: string;
  /** The last try of a notice, or a test. */
  delivery: Delivery;
}

/** Only a change is recorded. */
export function observeChannel(read: Read, { channel, delivery }: ObserveChannel): NewEvent[] {
  const subject = INSTALLATION;
  const wasFailing = read(channelStream, idOf(channel)) !== null;
  if (delivery.outcome === 'accepted')
    return wasFailing ? [{ type: 'channel.recovered', subject, data: { channel } }] : [];
  const detail = cut(delivery.detail, LIMITS.textChars);
  return wasFailing ? [] : [{ type: 'channel.failed', subject, data: { channel, detail } }];
}

export function failingChannelWarnings(read: Read, hasMail: boolean, settings: Settings): string[] {
  const failureOf = (channel: string): { since: string; detail: string } | null => read(channelStream, idOf(channel));
  const mails = !endsInOutbox(settings, null, hasMail);
  const instead = mails && !failureOf(OWNER_MAIL) ? `go to ${OWNER_MAIL}` : 'reach only the local outbox';
  return [...Object.keys(settings.channels ?? {}), ...(mails ? [OWNER_MAIL] : [])].flatMap((channel) => {
    const failure = failureOf(channel);
    if (!failure) return [];
    // A shell would take `#agents-log` for a comment.
    const word = /^[\w.-]+$/.test(channel) ? channel : `'${channel.replaceAll("'", `'\\''`)}'`;
    return `${channel} has taken no notice since it failed at ${failure.since.slice(0, 19)}Z (${oneLine(failure.detail)}). Pages that it does not take ${instead}. Mend it, and run \`midwatch channels test ${word}\`.`;
  });
}
