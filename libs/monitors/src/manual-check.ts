import {
  MONITOR_LIMITS,
  NO_IDS,
  Refusal,
  type AttemptVerdict,
  type MonitorCheck,
  type NewEvent,
  type ProbeAttempt,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { waitingChecks } from './assignments';
import { requireMonitor } from './file';
import { proberOf, requireProber } from './prober';
import { millis } from './rules';
import { iso } from './time';

/** Two polls, and a little for the answer to travel. */
const DELIVERY_MS = 25_000;

interface ManualCheckStanding {
  monitor: string;
  until: string;
  probes: { probe: string; prober: string }[];
  attempts: ProbeAttempt[];
}

export const manualCheckStream: StreamKind<ManualCheckStanding | null> = {
  name: 'manual-check',
  initial: null,
  idsOf: (event) =>
    event.type === 'monitor.check_requested' || event.type === 'monitor.checked' ? [event.data.check_id] : NO_IDS,
  evolve(check, event) {
    if (event.type === 'monitor.checked')
      return check && { ...check, attempts: [...check.attempts, event.data.attempt] };
    if (event.type !== 'monitor.check_requested') return check;
    const { monitor, until, probes } = event.data;
    return { monitor, until, probes, attempts: [] };
  },
};

export function requestManualCheck(
  read: Read,
  request: { monitor: string; check_id: string; by: string },
  now: Date,
): NewEvent[] {
  const { monitor } = request;
  const { paused, definition, probes } = requireMonitor(read, monitor);
  if (paused)
    throw new Refusal('conflict', `${monitor} is paused, so no prober has it. Run \`midwatch resume ${monitor}\`.`);
  if (waitingChecks(read, now).length + probes.length > MONITOR_LIMITS.waitingChecks)
    throw new Refusal(
      'too_many',
      `At most ${MONITOR_LIMITS.waitingChecks} probes may wait for a check. Try again soon.`,
    );
  // The target and then its canary may each take the whole timeout.
  const until = iso(now.getTime() + DELIVERY_MS + 2 * millis(definition.timeout));
  const data = { ...request, until, probes: probes.map(({ probe, prober }) => ({ probe, prober })) };
  return [{ type: 'monitor.check_requested', subject: monitor, data }];
}

export interface CheckAnswer {
  prober: string;
  check_id: string;
  attempt: ProbeAttempt;
}

export function judgeAnswer(read: Read, { prober, check_id, attempt }: CheckAnswer, now: Date): AttemptVerdict {
  const check = read(manualCheckStream, check_id);
  requireProber(read, prober);
  const isAsked = check?.probes.some((asked) => asked.probe === attempt.probe && asked.prober === prober);
  if (!check || !isAsked || check.monitor !== attempt.monitor) return 'not_assigned';
  if (check.attempts.some(({ probe }) => probe === attempt.probe)) return 'duplicate';
  return now.getTime() > Date.parse(check.until) ? 'late' : 'accepted';
}

export function answerManualCheck(read: Read, answer: CheckAnswer, now: Date): NewEvent[] {
  if (judgeAnswer(read, answer, now) !== 'accepted') return [];
  const { prober: prober_id, check_id, attempt } = answer;
  const { monitor } = attempt;
  return [{ type: 'monitor.checked', subject: monitor, data: { monitor, check_id, prober_id, attempt } }];
}

/** Undefined while an answer may still come. */
export function manualCheckResult(read: Read, check_id: string, now: Date): MonitorCheck | undefined {
  const check = read(manualCheckStream, check_id);
  if (!check) return undefined;
  const { attempts, probes, until } = check;
  const silent = probes.filter(({ probe }) => !attempts.some((attempt) => attempt.probe === probe));
  const mayAnswer = silent.some(({ prober }) => proberOf(read, prober)?.status !== 'revoked');
  if (mayAnswer && now.getTime() <= Date.parse(until)) return undefined;
  const passed = silent.length === 0 && attempts.every((attempt) => attempt.passed);
  return { passed, attempts, silent: silent.map(({ probe }) => probe) };
}
