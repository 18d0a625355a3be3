import { NO_IDS, type DeadLetter, type Fact, type NoticeBody, type StreamKind } from '#libs/contracts';

/** How a drain ended. */
export type DrainEnd = { drained: true } | { drained: false; reason: string };

export interface Letter extends Omit<DeadLetter, 'item'> {
  traceparent: string;
  /** It came out of a state error, or caused one. No timer drains it. */
  state_error: boolean;
  /** How many drains, each reporting a new item, led to it. */
  generation: number;
  /** What the newest drain waits for: a run's id or a notice's. */
  awaits: string | null;
  /** The newest time that a drain's run reported the item dead again. */
  came_back: { time: string; reason: string } | null;
  /** The end of its drain, until that is acted on. */
  ended: DrainEnd | null;
  due_at: string | null;
}

/** What a drain needs. It can be large, so it is apart from the letter, which changes with each step. */
type Content = { recorded_at: string } & (
  | { kind: 'item'; item: unknown; run_id: string }
  | { kind: 'message'; service: string; position: number }
  | { kind: 'notice'; channel: string | null; body: NoticeBody }
);

const DRAIN_NOTICE = /^ntc_(dead_\w+)_\d+$/;

/** It names its letter, so that the notice's outcome finds the letter with no stream between them. */
export function drainNoticeId(letterId: string, drain: number): string {
  return `ntc_${letterId}_${drain}`;
}

/** An item that is reported dead again counts against the letter that it has, and is no new letter. */
export function opensLetter(event: Fact): event is Fact<'dead_letter.recorded'> {
  return event.type === 'dead_letter.recorded' && (event.data.kind !== 'item' || event.data.drains === undefined);
}

export function closesLetter(event: Fact): event is Fact<'dead_letter.drained' | 'dead_letter.discarded'> {
  return event.type === 'dead_letter.drained' || event.type === 'dead_letter.discarded';
}

export function isOpenLetter({ status }: Letter): boolean {
  return status !== 'drained' && status !== 'discarded';
}

function letterOf(event: Fact): string | undefined {
  switch (event.type) {
    case 'dead_letter.recorded':
      return (event.data.kind === 'item' ? event.data.drains : undefined) ?? event.data.dead_letter_id;
    case 'dead_letter.scheduled':
    case 'dead_letter.parked':
    case 'dead_letter.drain_started':
    case 'dead_letter.drain_failed':
    case 'dead_letter.drained':
    case 'dead_letter.discarded':
    case 'runner.completed':
    case 'run.refused':
    case 'run.cancelled':
    case 'run.skipped':
    case 'run.deduplicated':
      return event.data.dead_letter_id;
    case 'notice.settled':
    case 'notice.dropped':
      return DRAIN_NOTICE.exec(event.data.notice_id)?.[1];
    default:
      return undefined;
  }
}

export function newLetter({ subject, time, traceparent, data }: Fact<'dead_letter.recorded'>): Letter {
  return {
    dead_letter_id: data.dead_letter_id,
    kind: data.kind,
    subject,
    reason: data.reason,
    status: 'waiting',
    drains: 0,
    recorded_at: time,
    next_drain_at: null,
    traceparent,
    state_error: data.kind === 'item' && data.from_state_error === true,
    generation: (data.kind === 'item' && data.generation) || 0,
    awaits: null,
    came_back: null,
    ended: null,
    due_at: time,
  };
}

const failed = (reason: string): DrainEnd => ({ drained: false, reason });

function endOf({ awaits, came_back }: Letter, event: Fact): DrainEnd | undefined {
  const { data } = event;
  if (awaits !== ('run_id' in data ? data.run_id : 'notice_id' in data ? data.notice_id : undefined)) return undefined;
  switch (event.type) {
    case 'runner.completed':
      if (event.data.status !== 'succeeded') return failed(`${awaits}: ${event.data.error ?? event.data.status}`);
      // An attempt's items share a commit with its end. Those of an earlier attempt say nothing about this one.
      if (came_back?.time === event.time) return failed(`${awaits} reported it dead again: ${came_back.reason}`);
      return { drained: true };
    case 'run.refused':
    case 'run.cancelled':
    case 'run.skipped':
    case 'run.deduplicated':
      return failed(`${awaits} did not run: ${event.data.reason}`);
    case 'notice.settled':
      if (event.data.outcome === 'accepted') return { drained: true };
      return event.data.retry_at === null ? failed(event.data.detail) : undefined;
    case 'notice.dropped':
      return failed(event.data.reason);
    default:
      return undefined;
  }
}

function evolve(letter: Letter | null, event: Fact): Letter | null {
  if (letter === null) return opensLetter(event) ? newLetter(event) : null;
  const idle = { ...letter, next_drain_at: null, due_at: null, awaits: null, ended: null };
  switch (event.type) {
    case 'dead_letter.recorded': {
      const state_error = letter.state_error || newLetter(event).state_error;
      return { ...letter, state_error, came_back: { time: event.time, reason: event.data.reason } };
    }
    case 'dead_letter.scheduled':
      return { ...idle, status: 'waiting', next_drain_at: event.data.next_drain_at, due_at: event.data.next_drain_at };
    case 'dead_letter.parked':
      return { ...idle, status: 'parked', parked_because: event.data.reason };
    case 'dead_letter.drain_started': {
      const { dead_letter_id, drain, run_id = null } = event.data;
      const awaits = letter.kind === 'notice' ? drainNoticeId(dead_letter_id, drain) : run_id;
      return {
        ...idle,
        status: 'draining',
        drains: drain,
        awaits,
        parked_because: undefined,
      };
    }
    case 'dead_letter.drain_failed':
      return { ...letter, last_failure: event.data.reason };
    case 'dead_letter.drained':
      return { ...idle, status: 'drained' };
    case 'dead_letter.discarded':
      return { ...idle, status: 'discarded' };
    default: {
      const ended = letter.status === 'draining' && endOf(letter, event);
      if (!ended) return letter;
      const damaging = event.type === 'runner.completed' && event.data.failure_class === 'state';
      return { ...letter, ended, due_at: event.time, state_error: letter.state_error || damaging };
    }
  }
}

export const deadLetterStream: StreamKind<Letter | null> = {
  name: 'dead_letter',
  initial: null,
  idsOf(event) {
    const id = letterOf(event);
    return id === undefined ? NO_IDS : [id];
  },
  evolve,
  dueAt: (letter) => letter?.due_at ?? null,
};

function contentOf({ time: recorded_at, data }: Fact<'dead_letter.recorded'>): Content {
  if (data.kind === 'item') return { recorded_at, kind: 'item', item: data.item, run_id: data.run_id };
  if (data.kind === 'notice') return { recorded_at, kind: 'notice', channel: data.channel, body: data.body };
  return { recorded_at, kind: 'message', service: data.service, position: data.position };
}

/** Only an open letter has content. Its timer is when it was recorded, so the timers list the open letters by age. */
export const deadContentStream: StreamKind<Content | null> = {
  name: 'dead_content',
  initial: null,
  idsOf: (event) => (opensLetter(event) || closesLetter(event) ? [event.data.dead_letter_id] : NO_IDS),
  evolve: (_, event) => (opensLetter(event) ? contentOf(event) : null),
  dueAt: (content) => content?.recorded_at ?? null,
};

/** A letter as the API shows it. */
export function showLetter(letter: Letter, content: Content | null): DeadLetter {
  const { traceparent, state_error, generation, awaits, came_back, ended, due_at, ...shown } = letter;
  return content?.kind === 'item' ? { ...shown, item: content.item } : shown;
}
