import { Body, Controller } from '@nestjs/common';
import { hasMailProvider } from '#libs/channels';
import { INSTALLATION, type Digest, type DigestRequest } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { digestChannel, endsInOutbox } from '#libs/incidents';
import { uniqueId } from '#libs/platform';
import { composeReview, currentPeriod } from '#libs/read-models';
import { readSettings } from '#libs/runs';
import { Route } from '../http/route';

@Controller()
export class DigestController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  @Route('POST /api/v1/digest', {
    role: 'operate',
    summary: 'The review of the period so far. Sending it does not end the period',
    body: 'DigestRequest',
    reply: 'Digest',
  })
  async digest(@Body() { send = false }: DigestRequest = {}): Promise<Digest> {
    const period = await currentPeriod(this.database, this.log);
    const { from, until, text } = await composeReview(this.database, this.log, period, new Date());
    const data = { digest_id: uniqueId('dig'), from, until, text };
    if (send) await this.log.record({ type: 'digest.composed', subject: INSTALLATION, data });
    const settings = await this.log.query(readSettings);
    const outbox_only = endsInOutbox(settings, digestChannel(settings, new Date()), hasMailProvider());
    return { text, sent: send, outbox_only };
  }
}
