// Notices that come together reach a chat or a mailbox as one. The first goes at once, and the rest wait for a lull.
import {
  INSTALLATION,
  NO_IDS,
  derivedId,
  type EventData,
  type Fact,
  type NewEvent,
  type NoticeBody,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { isUnanswered } from './incident';
import { noticeStream } from './notice';
import { baseUrlOf, type Surroundings } from './routing';
import { batchText } from './wording';

const MOST_MEMBERS = 5000;
/** In lulls: how long a batch may keep growing, and how long a lane is idle before a notice is a first again. */
const LONGEST_WAIT = 12;

type Addressed = Omit<EventData['notice.queued'], 'lane' | 'batch_id'>;

/** The notices of one kind for one channel. */
interface Lane {
  last_at: string;
  batch_id: string | null;
}

interface Batch extends Pick<Addressed, 'channel' | 'letter'> {
  members: string[];
  opened_at: string;
  /** Null once it has been queued. */
  send_at: string | null;
  /** Its newest member's, by which a loop of runners through notices is cut. */
  traceparent: string;
}

export const laneStream: StreamKind<Lane | null> = {
  name: 'lane',
  initial: null,
  idsOf: ({ type, data }) =>
    (type === 'notice.queued' || type === 'notice.batched') && data.lane ? [data.lane] : NO_IDS,
  evolve: (_, event) => ({
    last_at: event.time,
    batch_id: event.type === 'notice.batched' ? event.data.batch_id : null,
  }),
};

export function isBatchId(id: string): boolean {
  return /^grp_[0-9a-f]{24}$/.test(id);
}

function idsOf(event: Fact): readonly string[] {
  if (event.type === 'notice.batched') return [event.data.batch_id];
  const ends = event.type === 'notice.queued' || event.type === 'notice.dropped';
  return ends && isBatchId(event.data.notice_id) ? [event.data.notice_id] : NO_IDS;
}

export const batchStream: StreamKind<Batch | null> = {
  name: 'batch',
  initial: null,
  idsOf,
  evolve(batch, event) {
    if (event.type !== 'notice.batched') return batch && { ...batch, send_at: null };
    const { notice_id, channel, letter, send_at } = event.data;
    const members = [...(batch?.members ?? []), notice_id];
    return {
      channel,
      letter,
      members,
      opened_at: batch?.opened_at ?? event.time,
      send_at,
      traceparent: event.traceparent,
    };
  },
  dueAt: (batch) => batch?.send_at ?? null,
};

export function queueOrBatch(read: Read, subject: string, notice: Addressed, groupMs: number, now: Date): NewEvent {
  const lane = derivedId('lane', notice.channel ?? 0, notice.kind, notice.letter ?? '');
  const { last_at, batch_id = null } = read(laneStream, lane) ?? {};
  const found = batch_id === null ? null : read(batchStream, batch_id);
  const batch = found?.send_at && found.members.length < MOST_MEMBERS ? found : null;
  if (!batch && (last_at === undefined || now.getTime() - Date.parse(last_at) >= groupMs * LONGEST_WAIT)) {
    return { type: 'notice.queued', subject, data: { ...notice, lane } };
  }
  const latest = batch ? Date.parse(batch.opened_at) + groupMs * LONGEST_WAIT : Infinity;
  const send_at = new Date(Math.min(now.getTime() + groupMs, latest)).toISOString();
  const into = batch && batch_id ? batch_id : derivedId('grp', notice.notice_id);
  return { type: 'notice.batched', subject, data: { ...notice, lane, batch_id: into, send_at } };
}

export function membersOf(read: Read, batch_id: string): { subject: string; body: NoticeBody }[] {
  return (read(batchStream, batch_id)?.members ?? []).flatMap((id) => {
    const member = read(noticeStream, id);
    return member.phase === 'batched' ? member : [];
  });
}

/** False for a page whose incident was acknowledged or resolved while it waited. */
export function isWanted(read: Read, { kind, incident }: NoticeBody): boolean {
  return kind !== 'page' || incident === null || isUnanswered(read, incident);
}

export function unwanted(notice_id: string, subject: string): NewEvent {
  return { type: 'notice.dropped', subject, data: { notice_id, reason: 'its incident was acknowledged or resolved' } };
}

interface SendBatch {
  batch_id: string;
  surroundings: Pick<Surroundings, 'gatewayUrl'>;
}

export function sendBatch(read: Read, { batch_id, surroundings }: SendBatch, now: Date): NewEvent[] {
  const batch = read(batchStream, batch_id);
  if (!batch?.send_at || Date.parse(batch.send_at) > now.getTime()) return [];
  const members = membersOf(read, batch_id).filter(({ body }) => isWanted(read, body));
  const [first] = members;
  if (!first) return [unwanted(batch_id, INSTALLATION)];
  const baseUrl = baseUrlOf(readSettings(read), surroundings.gatewayUrl);
  const body = members.length === 1 ? first.body : { ...first.body, text: batchText(members, baseUrl), incident: null };
  const subject = members.every((member) => member.subject === first.subject) ? first.subject : INSTALLATION;
  const data = { notice_id: batch_id, batch_id, channel: batch.channel, letter: batch.letter, ...body };
  return [{ type: 'notice.queued', subject, traceparent: batch.traceparent, data }];
}
