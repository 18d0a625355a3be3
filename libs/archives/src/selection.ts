import { INSTALLATION, OWN_EVENT_PREFIXES } from '#libs/contracts';

/** Access, enrolment, orders that wait for an answer, and what a service notes for itself. */
const LOCAL =
  /^((token|secret|prober|archive|erasure|trigger)\.|(event\.erased|check\.requested|monitor\.(check_requested|checkpointed))$)/;
/** The installation's own events are its own business, but for these. */
const SHARED = /^(attempts|settings|skill|event|work_item|output)\./;

/** Whether another system published it. */
export function isForeign(type: string): boolean {
  return !OWN_EVENT_PREFIXES.includes(type.slice(0, type.indexOf('.')));
}

/** Whether an event is a definition or evidence. Only those leave in an archive, and only those come in from one. */
export function isArchived({ type, subject }: { type: string; subject: string }, data: () => object): boolean {
  if (LOCAL.test(type)) return false;
  if (subject !== INSTALLATION || SHARED.test(type) || isForeign(type)) return true;
  // A group of notices about several subjects.
  return type.startsWith('notice.') && String((data() as { notice_id?: string }).notice_id).startsWith('grp_');
}
