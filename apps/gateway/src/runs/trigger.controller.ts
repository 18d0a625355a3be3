import { Body, Controller, Headers } from '@nestjs/common';
import { LIMITS, Refusal, derivedId, type TriggerRequest, type Triggered } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { uniqueId } from '#libs/platform';
import { checkTriggers, triggerRun, type TriggerRun } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { By, Route } from '../http/route';
import { Trace, type NextTrace } from '../http/trace';
import { Backpressure } from './backpressure';
import { refuseSecrets } from './logged-text';

@Controller()
export class TriggerController {
  constructor(
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly backpressure: Backpressure,
  ) {}

  @Route('POST /api/v1/runners/trigger', {
    role: 'trigger',
    summary: 'Start a run, or up to 1,000 of them',
    body: 'TriggerRequest',
    reply: 'Triggered',
    batch: { body: 'TriggerBatch', reply: 'TriggeredBatch' },
    headers: {
      'Idempotency-Key': 'A repeat with the same key starts nothing, and gets the same run ids.',
      traceparent: 'The W3C trace context that the events of the run carry.',
    },
    status: 202,
  })
  async trigger(
    @Body() body: TriggerRequest | TriggerRequest[],
    @Headers('idempotency-key') key: string | undefined,
    @Trace() trace: NextTrace,
    @By() by: string,
  ): Promise<Triggered | Triggered[]> {
    const requests = Array.isArray(body) ? body : [body];
    await this.checkInputs(requests);
    const commands = requests.map((request, index) => commandFor(request, index, key, by));
    if (commands.length > 1) {
      await this.backpressure.admit(commands.length);
      await this.log.query((read) => checkTriggers(read, commands));
    }
    // Each is a command of its own, so that a busy runner's conflict does not hold up the others.
    await Promise.all(commands.map((command) => this.log.execute(triggerRun, command, { traceparent: trace() })));
    const runs = commands.map(({ run_id }) => ({ run_id }));
    return Array.isArray(body) ? runs : (runs[0] as Triggered);
  }

  private async checkInputs(requests: TriggerRequest[]): Promise<void> {
    const inputs = requests.flatMap(({ input }) => (input === undefined ? [] : JSON.stringify(input)));
    if (inputs.length === 0) return;
    if (inputs.some((input) => Buffer.byteLength(input) > LIMITS.inputBytes)) {
      throw new Refusal(
        'too_large',
        `An input may have at most ${LIMITS.inputBytes} bytes. Pass a path or a URL instead.`,
      );
    }
    await refuseSecrets(this.secrets, 'input', inputs.join('\n'));
  }
}

function commandFor(request: TriggerRequest, index: number, key: string | undefined, by: string): TriggerRun {
  const runner = request.runner_id.toLowerCase();
  // Many serializers write a field that is not set as null, which must not stand in for the runbook's own input.
  const input = request.input ?? undefined;
  const dry_run = request.dry_run || undefined;
  const force = request.force || undefined;
  if (!key) return { runner, run_id: uniqueId('run'), input, dry_run, force, by };
  const request_hash = derivedId('input', JSON.stringify([input, dry_run, force]));
  return { runner, run_id: derivedId('run', runner, 'key', key, index), request_hash, input, dry_run, force, by };
}
