import { cut, type Fact, type Moment } from '#libs/contracts';

const MOMENTS_KEPT = 30;
const MOMENT_CHARS = 300;

/** An incident's newest moments, with the one that this event is, if any. */
export function withMoment(moments: Moment[], event: Fact, heldBy: string | null | undefined): Moment[] {
  const moment = momentOf(event, heldBy);
  if (!moment) return moments;
  return [...moments, { at: event.time, ...moment, text: cut(moment.text, MOMENT_CHARS) }].slice(-MOMENTS_KEPT);
}

function momentOf({ type, data }: Fact, heldBy: string | null | undefined): Omit<Moment, 'at'> | undefined {
  switch (type) {
    case 'incident.repeated':
      return data.raised && { kind: 'raised', text: data.verdict.rule };
    case 'incident.announced': {
      const { held_by } = data.paging;
      return held_by !== null && held_by !== heldBy ? { kind: 'held', text: `held by ${held_by}` } : undefined;
    }
    case 'incident.acknowledged':
      return { kind: 'acknowledged', text: `acknowledged by ${data.by}`, by: data.by };
    case 'incident.snoozed':
      return { kind: 'snoozed', text: `snoozed until ${data.until}`, by: data.by };
    case 'incident.resolved':
      return { kind: 'resolved', text: `resolved by ${data.how ?? data.by}`, by: data.by };
    case 'incident.documented':
      return { kind: 'documented', text: `its runbook entry was edited by ${data.by}`, by: data.by };
    default:
      return undefined;
  }
}
