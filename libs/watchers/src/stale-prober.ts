// The control plane's watch on its probers.
import { INSTALLATION, NO_IDS, type Fact, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { isPending, labelled, noticeStream, queueNotice, type Surroundings } from '#libs/incidents';
import { proberStream } from '#libs/monitors';
import { downtimeStream } from '#libs/pings';

/** A mail's id names its prober, so that its outcome finds this stream. */
const MAIL_ID = /^ntc_prober_([\w-]+)_\d+$/;
const mailId = (prober_id: string, number: number): string => `ntc_prober_${prober_id}_${number}`;

interface Missed {
  mails: number;
  /** When the newest mail was accepted, was captured, or may have arrived. */
  told_at: string | null;
}

function proberIn({ type, data }: Fact): string | undefined {
  if (type === 'prober.missed') return data.prober_id;
  const isTold = type === 'notice.captured' || (type === 'notice.settled' && data.outcome !== 'rejected');
  return isTold ? MAIL_ID.exec(data.notice_id)?.[1] : undefined;
}

export const missedStream: StreamKind<Missed> = {
  name: 'missed',
  initial: { mails: 0, told_at: null },
  idsOf(event) {
    const id = proberIn(event);
    return id === undefined ? NO_IDS : [id];
  },
  evolve: (missed, { type, time }) =>
    type === 'prober.missed' ? { ...missed, mails: missed.mails + 1 } : { ...missed, told_at: time },
};

interface WatchProber {
  prober_id: string;
  /** Its newest signed contact. */
  contact: Date | undefined;
  /** Since when this watcher has been at work without a break. */
  watchedSince: number;
  staleMs: number;
  repeatMs: number;
  surroundings: Surroundings;
}

export function isInContact(contact: Date | undefined, staleMs: number, now: Date): boolean {
  return contact !== undefined && now.getTime() - contact.getTime() < staleMs;
}

/** Mails the owner about an enrolled prober that is silent, once in each `repeatMs`. */
export function watchProber(read: Read, command: WatchProber, now: Date): NewEvent[] {
  const { prober_id, contact, watchedSince, staleMs, repeatMs, surroundings } = command;
  const prober = read(proberStream, prober_id);
  const { mails, told_at } = read(missedStream, prober_id);
  const last = mailId(prober_id, mails);
  if (prober?.status !== 'enrolled' || isInContact(contact, staleMs, now)) {
    if (mails === 0 || read(noticeStream, last).phase !== 'waiting') return [];
    const data = { notice_id: last, reason: 'its prober is in contact again, or was revoked' };
    return [{ type: 'notice.dropped', subject: INSTALLATION, data }];
  }
  // After Midwatch's own downtime, a prober gets the whole time to come back.
  const heardSince = Math.max(watchedSince, read(downtimeStream, INSTALLATION).at(-1)?.until ?? 0);
  if (now.getTime() - heardSince < staleMs || isPending(read(noticeStream, last))) return [];
  if (told_at !== null && now.getTime() - Date.parse(told_at) < repeatMs) return [];

  const { network_label } = prober;
  const notice_id = mailId(prober_id, mails + 1);
  const last_contact_at = contact?.toISOString() ?? null;
  const text = labelled({
    PROBER: `${prober_id} on ${network_label} is silent`,
    SYMPT: `its last signed contact was ${last_contact_at ?? 'not recorded'}. That says nothing about its targets.`,
    FIRST: 'midwatch probers',
  });
  const body = { kind: 'log', text, incident: null } as const;
  return [
    { type: 'prober.missed', subject: INSTALLATION, data: { prober_id, network_label, last_contact_at, notice_id } },
    ...queueNotice(read, { notice_id, subject: INSTALLATION, body, watch: true }, null, surroundings, now),
  ];
}
