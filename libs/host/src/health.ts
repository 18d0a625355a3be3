import { setTimeout as delay } from 'node:timers/promises';
import type { Broker } from '#libs/bus';
import { messageOf, type Health } from '#libs/contracts';
import type { Database } from '#libs/event-log';
import type { Loops } from '#libs/platform';
import type { Installation } from './installation';

const ANSWER_WITHIN_MS = 2000;

/** Asks both servers, and looks at every loop of this process. */
export class HealthCheck {
  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly loops: Loops,
  ) {}

  async check(): Promise<Health> {
    const [postgres, nats] = await Promise.all([
      answerOf(this.database.query('select')),
      answerOf(this.broker.link().then(({ connection }) => connection.flush())),
    ]);
    const loops = this.loops.all.map(({ name, failure }): [string, string] => [name, failure ?? 'ok']);
    const checks = { postgres, nats, ...Object.fromEntries(loops) };
    const status = Object.values(checks).every((answer) => answer === 'ok') ? 'ok' : 'failing';
    return { status, services: this.installation.services, checks };
  }
}

function answerOf(call: Promise<unknown>): Promise<string> {
  const silence = delay(ANSWER_WITHIN_MS, `no answer in ${ANSWER_WITHIN_MS} ms`, { ref: false });
  return Promise.race([call.then(() => 'ok', messageOf), silence]);
}
