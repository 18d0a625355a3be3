import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Param } from '@nestjs/common';
import { checkerOf, silenceLimitMs } from '#libs/checks';
import type { CheckReport, CheckResult } from '#libs/contracts';
import { Database, EventLog, lastContact } from '#libs/event-log';
import { answerCheck, checkRequestStream, requestCheck, silentChecker, type CheckRequest } from '#libs/health';
import { uniqueId } from '#libs/platform';
import { By, Route } from '../http/route';

const POLL_MS = 200;
/** Someone is waiting, so a checker is given up on sooner than for a page. */
const SILENCE_MS = 15_000;
/** For a checker that is just starting. */
const FIRST_CONTACT_MS = 3000;
const LONGEST_WAIT_MS = 90_000;

@Controller()
export class ChecksController {
  private readonly silenceMs = Math.min(SILENCE_MS, silenceLimitMs());

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  @Route('POST /api/v1/runners/:name/check', {
    role: 'operate',
    summary: "Have the pool's checker check a runner's liveness, readiness and productivity now",
    reply: 'CheckReport',
    lasting: true,
  })
  async check(@Param('name') name: string, @By() by: string): Promise<CheckReport> {
    const check_id = uniqueId('check');
    await this.log.execute(requestCheck, { check_id, runner: name.toLowerCase(), by });
    for (;;) {
      const request = (await this.log.query((read) => read(checkRequestStream, check_id))) as CheckRequest;
      if (request.report) return request.report;
      const silence = await this.silence(request);
      await (silence ? this.log.execute(answerCheck, { check_id, results: [silence] }) : sleep(POLL_MS));
    }
  }

  private async silence({ pool, at }: CheckRequest): Promise<CheckResult | undefined> {
    const heard = (await lastContact(this.database, checkerOf(pool)))?.getTime();
    const now = Date.now();
    const waitedMs = now - Date.parse(at);
    if (waitedMs > LONGEST_WAIT_MS) return silentChecker(pool, Date.parse(at), now);
    const isSilent = waitedMs > FIRST_CONTACT_MS && (heard === undefined || now - heard > this.silenceMs);
    return isSilent ? silentChecker(pool, heard, now) : undefined;
  }
}
