// Tells people of an incident. It works from the incident's state alone, so it may be asked at any time.
import { isDeepStrictEqual } from 'node:util';
import { derivedId, type Incident, type NewEvent, type NoticeKind, type Paging, type Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { nextTurn, turnEnds } from './escalation';
import { holdOn, type Hold } from './holds';
import { incidentStream, type IncidentState } from './incident';
import { isUndelivered, noticeStream } from './notice';
import { logChannel, queueForLog, queueNotice, type Draft } from './queue';
import { baseUrlOf, endsInOutbox, pageRoute, traitsOf, type Surroundings } from './routing';
import { readSubject } from './subject';
import { troubleStream } from './trouble';
import { incidentText, statusText } from './wording';

interface Announce {
  incident_id: string;
  lastGood: Date | undefined;
  surroundings: Surroundings;
}

export function announceIncident(read: Read, command: Announce, now: Date): NewEvent[] {
  const state = read(incidentStream, command.incident_id);
  if (!state || state.paging.closed) return [];
  return new Announcement(read, state, command, now).events();
}

class Announcement {
  private readonly notices: NewEvent[] = [];
  private readonly paging: Paging;
  private readonly incident: Incident;

  constructor(
    private readonly read: Read,
    private readonly state: IncidentState,
    private readonly command: Announce,
    private readonly now: Date,
  ) {
    this.paging = { ...state.paging, due_at: null };
    this.incident = { ...state.incident };
  }

  events(): NewEvent[] {
    const { state, incident, paging } = this;
    if (state.verdict.page && incident.status === 'open') this.page();
    else if (paging.round === 0) this.log();
    if (incident.status !== 'open') this.followUp();
    if (this.notices.length === 0 && isDeepStrictEqual(paging, state.paging)) return [];

    const { subject } = incident;
    const events: NewEvent[] = [...this.notices, { type: 'incident.announced', subject, data: { incident, paging } }];
    if (incident.paged && !state.incident.paged)
      events.unshift({ type: 'incident.paged', subject, data: { incident } });
    return events.map((event) => ({ ...event, traceparent: state.traceparent }));
  }

  /** A page that was never sent, and is no longer needed, ends here too. */
  private log(): void {
    this.incident.paged = false;
    if (this.paging.logged) return;
    this.paging.logged = true;
    this.notices.push(...queueForLog(this.read, this.draft('log'), this.command.surroundings, this.now));
  }

  private page(): void {
    const { read, paging, incident, now } = this;
    const { surroundings } = this.command;
    const settings = readSettings(read);
    const route = pageRoute(settings, readSubject(read, this.state.verdict.via ?? incident.subject), now);
    const turn = nextTurn(paging.turn, route, surroundings.repeatMs, now);
    paging.due_at = turnEnds(turn, route, surroundings.repeatMs);
    if (turn === paging.turn) return;
    const hold = this.hold();
    if (hold) {
      // Nobody is passed over for not answering while pages were held: the next starts with whoever is on call.
      Object.assign(paging, { held_by: `${hold.by}, until ${hold.until}`, due_at: hold.until, turn: null });
      if (paging.round === 0) incident.paged = false;
      return;
    }

    const channel = route.channels[turn.level] ?? null;
    const others = paging.told.filter((told) => told.channel !== channel);
    const before = paging.told.find((told) => told.channel === channel && told.status === 'open');
    paging.turn = turn;
    // The outbox wakes nobody however often it is told, and PagerDuty does its own escalating once it has the page.
    if (before && endsInOutbox(settings, channel, surroundings.hasMail)) return;
    if (before && traitsOf(settings, channel).keepsIncidents && !isUndelivered(read(noticeStream, before.notice_id)))
      return;
    incident.paged = true;
    const draft = this.draft('page', channel ?? '', ++paging.round);
    paging.told = [...others, { channel, notice_id: draft.notice_id, status: 'open' }];
    this.notices.push(...queueNotice(read, draft, channel, surroundings, now));
  }

  private hold(): Hold | undefined {
    const until = this.state.snoozed_until;
    if (until !== null && Date.parse(until) > this.now.getTime()) return { by: 'a snooze', until };
    return holdOn(this.read, this.incident, this.now);
  }

  /** Tells those who heard of it that it is acknowledged or resolved. */
  private followUp(): void {
    const { read, paging, now } = this;
    const { surroundings } = this.command;
    const status = this.incident.status === 'resolved' ? 'resolved' : 'acknowledged';
    const keepsIncidents = (channel: string | null): boolean => traitsOf(readSettings(read), channel).keepsIncidents;
    paging.told = paging.told.map((told) => {
      const { channel, notice_id } = told;
      if (told.status === status || (status === 'acknowledged' && !keepsIncidents(channel))) return told;
      // Overtaking its page would leave the alert open there for good.
      if (read(noticeStream, notice_id).phase === 'sending') {
        paging.due_at = this.state.paging.due_at;
        return told;
      }
      this.notices.push(...queueNotice(read, this.draft(status, notice_id), channel, surroundings, now));
      return { ...told, status };
    });
    if (status !== 'resolved' || paging.due_at !== null) return;

    paging.closed = true;
    if (!this.state.paging.logged) return;
    const channel = logChannel(read, this.incident.subject, now);
    const keeps = channel !== undefined && keepsIncidents(channel);
    if (paging.round === 0 || (keeps && paging.told.every((told) => told.channel !== channel))) {
      this.notices.push(...queueForLog(read, this.draft('resolved'), surroundings, now));
    }
  }

  private draft(kind: NoticeKind, ...causes: (string | number)[]): Draft {
    const { incident } = this;
    const notice_id = derivedId('ntc', incident.incident_id, kind, ...causes);
    return { notice_id, subject: incident.subject, body: { kind, text: this.text(kind), incident } };
  }

  private text(kind: NoticeKind): string {
    const { read, incident, now } = this;
    const { ending } = this.state;
    if (kind !== 'page' && kind !== 'log') return statusText(incident, ending);
    const entry = read(troubleStream, incident.subject).classes[incident.class]?.entry;
    return incidentText(incident, {
      definition: readSubject(read, incident.subject),
      baseUrl: baseUrlOf(readSettings(read), this.command.surroundings.gatewayUrl),
      lastGood: this.command.lastGood,
      entry: kind === 'page' && entry !== undefined ? read(incidentStream, entry) : null,
      ending,
      now,
    });
  }
}
