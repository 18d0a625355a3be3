import { Body, Controller, Headers } from '@nestjs/common';
import { Refusal, TRIGGER_LIMITS, type Published, type PublishRequest } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { uniqueId } from '#libs/platform';
import { SecretStore } from '#libs/secrets';
import { publishEvent } from '#libs/triggers';
import { By, Route } from '../http/route';
import { Trace, type NextTrace } from '../http/trace';
import { refuseSecrets } from '../runs/logged-text';

/** The attributes of a CloudEvent that the log sets itself. */
const REPLACED = ['specversion', 'time', 'datacontenttype', 'dataschema', 'traceparent', 'position', 'version'];

@Controller()
export class PublishController {
  constructor(
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  @Route('POST /api/v1/events', {
    role: 'trigger',
    summary: "Publish another system's event, for triggers and the feed",
    body: 'PublishRequest',
    reply: 'Published',
    headers: {
      'Idempotency-Key': 'Stands for `id` when the body has none.',
      traceparent: 'The W3C trace context that the event and its runs carry.',
    },
    status: 202,
  })
  async publish(
    @Body() request: PublishRequest,
    @Headers('idempotency-key') key: string | undefined,
    @Trace() trace: NextTrace,
    @By() by: string,
  ): Promise<Published> {
    const { type, id = key || uniqueId('evt'), source = '', subject = 'external', data = {}, ...rest } = request;
    const stray = Object.keys(rest).find((name) => !REPLACED.includes(name));
    if (stray !== undefined)
      throw new Refusal(
        'invalid',
        `An event has no key ${JSON.stringify(stray.slice(0, 100))}. Put it under \`data\`.`,
      );
    if (Buffer.byteLength(JSON.stringify(data)) > TRIGGER_LIMITS.dataBytes) {
      const limit = `An event's data may have at most ${TRIGGER_LIMITS.dataBytes} bytes.`;
      throw new Refusal('too_large', `${limit} Pass a path or a URL instead.`);
    }
    await refuseSecrets(this.secrets, 'event', JSON.stringify([id, request]));
    const command = { event_id: id, source, type, subject: subject.toLowerCase(), data, by };
    const events = await this.log.execute(publishEvent, command, { traceparent: trace() });
    return { id, repeated: events.length === 0 };
  }
}
