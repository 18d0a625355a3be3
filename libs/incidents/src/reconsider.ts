// What becomes of muted incidents when the one that muted them no longer does.
import type { NewEvent, Read, Verdict } from '#libs/contracts';
import { runbookStream } from '#libs/runs';
import { inTurn } from './in-turn';
import { incidentStream, isResolved, type IncidentState } from './incident';
import { recorded } from './judge';
import { blocks, unlessMuted } from './muting';
import { planRecheck } from './rechecks';
import { readMonitor } from './subject';
import { liveIncidents, troubleStream } from './trouble';

interface Reconsider {
  /** It has resolved, or its page is held. */
  incident_id: string;
  /** The position of the event that said so. */
  cause: number;
  /** Its dependants that `affected` has no room for. */
  unlisted?: string[];
}

export function reconsiderMuted(read: Read, { incident_id, cause, unlisted = [] }: Reconsider, now: Date): NewEvent[] {
  const muter = read(incidentStream, incident_id);
  if (!muter) return [];
  const { subject, affected = [], paged } = muter.incident;
  const ended = isResolved(muter);
  const muted = [...new Set([subject, ...affected, ...unlisted])]
    .flatMap((name) => liveIncidents(read, name))
    .filter((state) => {
      const { verdict } = state;
      if (isResolved(state)) return false;
      if (verdict.beside === incident_id) return ended;
      return verdict.behind === incident_id && !blocks(read, muter, verdict, now);
    });

  return inTurn(read, muted, now, (ahead, state) => {
    const { incident, verdict, lasting } = state;
    if (verdict.beside || !ended) return unmute(ahead, state, now);
    // It most likely recovers with its dependency, and its checks need time to show that.
    if (readMonitor(ahead, incident.subject)) return planRecheck(ahead, incident.subject, cause, now);
    // Whoever was paged has seen it named. Its next failure pages, but a freeze or a kill may have none.
    const stays = lasting && (incident.class === 'state' || incident.class === 'kill_switch');
    return stays || !paged ? unmute(ahead, state, now) : [];
  });
}

/** It pages now, unless yet another incident mutes it. */
function unmute(read: Read, { incident, verdict: muted, lasting }: IncidentState, now: Date): NewEvent[] {
  const { subject, run_id, symptom } = incident;
  const { beside, behind, ...own } = muted;
  const runbook = read(runbookStream, subject);
  if (incident.class !== 'state' && runbook?.definition.time_bounded === false && !runbook.removed) return [];
  const rule = `It only logged because of ${beside ?? behind}, which no longer pages in its place.`;
  const verdict: Verdict = unlessMuted(read, subject, { ...own, page: true, rule }, now);
  if (verdict.beside === beside && verdict.behind === behind) return [];
  // It moves no watermark: the subject's own earlier events may still be on their way.
  const { cause, streak } = read(troubleStream, subject);
  const judged = { incident, verdict, seen: { run_id, symptom }, cause, streak, lasting };
  return recorded(read, judged, true, verdict.page, now);
}
