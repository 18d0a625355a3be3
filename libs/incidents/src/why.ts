import { OWNER_MAIL, type Moment, type Read, type Timeline, type Why } from '#libs/contracts';
import { readIncident } from './incident';
import { noticeStream } from './notice';

/** All of `why` that the streams know. */
export function explain(read: Read, incident_id: string): Omit<Why, 'prompt_change'> {
  const { incident, verdict, paging, evidence, notices } = readIncident(read, incident_id);
  return {
    incident,
    rule: verdict.rule,
    answers: verdict.answers,
    held_by: verdict.behind === undefined ? paging.held_by : `depends_on: ${verdict.behind}`,
    evidence,
    notices: notices.map((notice) => ({ ...notice, ...outcomeOf(read, notice.notice_id) })),
  };
}

export function timelineOf(read: Read, incident_id: string): Timeline {
  const { incident, moments = [] } = readIncident(read, incident_id);
  const { evidence, notices } = explain(read, incident_id);
  const seen = evidence.map(({ at, run_id, symptom }, index): Moment => {
    return { at, kind: index === 0 ? 'opened' : 'repeated', text: symptom, run_id: run_id ?? undefined };
  });
  const told = notices.map(({ at, kind, channel, outcome, notice_id }): Moment => {
    const to = outcome === 'captured' ? 'the outbox' : (channel ?? OWNER_MAIL);
    return { at, kind: 'notice', text: `${kind} to ${to}: ${outcome}`, notice_id };
  });
  const all = [...seen, ...moments, ...told].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return { incident_id: incident.incident_id, moments: all };
}

function outcomeOf(read: Read, notice_id: string): { outcome: string; detail: string } {
  const notice = read(noticeStream, notice_id);
  if (notice.phase === 'absent') return { outcome: 'waiting', detail: '' };
  if (notice.phase !== 'batched')
    return { outcome: notice.phase === 'done' ? notice.outcome : notice.phase, detail: notice.detail };
  const { outcome, detail } = outcomeOf(read, notice.batch_id);
  return { outcome, detail: `grouped as ${notice.batch_id}${detail && `: ${detail}`}` };
}
