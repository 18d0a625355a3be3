import { Injectable } from '@nestjs/common';
import {
  MONITOR_LIMITS,
  PROBE_LIMITS,
  Refusal,
  type AttemptVerdict,
  type NewEvent,
  type ProbeAttempt,
  type Read,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import {
  answerManualCheck,
  judgeAnswer,
  monitorStream,
  parseAttempt,
  receiveAttempts,
  requireProber,
  type CheckAnswer,
  type MonitorStanding,
} from '#libs/monitors';

interface Entry {
  attempt: ProbeAttempt;
  verdict: AttemptVerdict;
}

/** Stores the attempts that probers hand in. Concurrent batches share a commit, and write each monitor once. */
@Injectable()
export class Intake {
  constructor(private readonly log: EventLog) {}

  async receive(prober: string, attempts: unknown): Promise<AttemptVerdict[]> {
    if (!Array.isArray(attempts)) throw new Refusal('invalid', 'The body must have `attempts`, an array.');
    if (attempts.length > PROBE_LIMITS.attemptsPerBatch)
      throw new Refusal('too_large', `A batch may hold at most ${PROBE_LIMITS.attemptsPerBatch} attempts. Split it.`);
    const entries = attempts.map((value): Entry | undefined => {
      const attempt = parseAttempt(value);
      return attempt && { attempt, verdict: 'invalid' };
    });
    const scheduled: Entry[] = [];
    const work: Promise<unknown>[] = [];
    for (const entry of entries.filter((parsed) => parsed !== undefined)) {
      const { check_id } = entry.attempt;
      if (check_id === undefined) scheduled.push(entry);
      else work.push(this.answer(entry, { prober, check_id, attempt: entry.attempt }));
    }
    while (scheduled.length > 0) work.push(this.store(prober, scheduled.splice(0, MONITOR_LIMITS.attemptsPerEvent)));
    if (work.length === 0) work.push(this.log.query((read) => requireProber(read, prober)));
    await Promise.all(work);
    return entries.map((entry) => entry?.verdict ?? 'invalid');
  }

  private answer(entry: Entry, answer: CheckAnswer): Promise<unknown> {
    return this.log.execute((read, _, now) => {
      entry.verdict = judgeAnswer(read, answer, now);
      return answerManualCheck(read, answer, now);
    }, undefined);
  }

  /**
   * A conflict brings back only the monitors that moved, and that mostly settles it. If conflicts go on, the rest go
   * ahead without those, so that a few monitors which another replica keeps writing hold up no others.
   */
  private async store(prober: string, entries: Entry[]): Promise<void> {
    const seen = new Map<string, MonitorStanding>();
    const contested = new Set<string>();
    let taken = entries;
    let conflicts = -1;
    await this.log.execute((read: Read, _, now): NewEvent[] => {
      const calm = contested.size === 0 ? taken : taken.filter(({ attempt }) => !contested.has(attempt.monitor));
      if (calm.length > 0) taken = calm;
      contested.clear();
      conflicts += 1;
      for (const { attempt } of conflicts > 0 ? taken : []) {
        const standing = read(monitorStream, attempt.monitor);
        if ((seen.get(attempt.monitor) ?? standing) !== standing) contested.add(attempt.monitor);
        seen.set(attempt.monitor, standing);
      }
      const { events, results } = receiveAttempts(read, { prober, attempts: taken.map(({ attempt }) => attempt) }, now);
      taken.forEach((entry, index) => (entry.verdict = results[index] as AttemptVerdict));
      return events;
    }, undefined);
    if (taken.length === entries.length) return;
    const done = new Set(taken);
    await this.store(
      prober,
      entries.filter((entry) => !done.has(entry)),
    );
  }
}
