import { createHmac } from 'node:crypto';
import { cut, type AttemptsReply, type AttemptVerdict, type PollReply, type ProberPurpose } from '#libs/contracts';
import type { Clock } from './clock';
import { post, type Reply } from './post';
import type { Settings } from './settings';

/** Midwatch itself, and no proxy before it, answered with an error. */
export class Rejection extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(`it answered ${status}: ${detail}`);
  }
}

/** The two signed requests. */
export class ControlPlane {
  constructor(
    private readonly settings: Pick<Settings, 'id' | 'key' | 'origin'>,
    private readonly clock: Clock,
  ) {}

  async poll(version: string | undefined, stop: AbortSignal): Promise<PollReply> {
    const reply = await this.send<PollReply>('poll', JSON.stringify({ version }), stop);
    const unchanged = version !== undefined && reply?.version === version;
    if (!reply || !(unchanged || Array.isArray(reply.assignments))) throw new Error('its reply has no assignments');
    return reply;
  }

  /** Each attempt is JSON already. */
  async handIn(attempts: string[], stop: AbortSignal): Promise<AttemptVerdict[]> {
    const reply = await this.send<AttemptsReply>('attempts', `{"attempts":[${attempts.join()}]}`, stop);
    if (!Array.isArray(reply?.results)) throw new Error('its reply has no results');
    return reply.results;
  }

  private async send<Body>(purpose: ProberPurpose, body: string, stop: AbortSignal): Promise<Body | undefined> {
    const { id, key, origin } = this.settings;
    const sentAt = this.clock.now();
    const timestamp = String(Math.floor(sentAt / 1000));
    const signature = createHmac('sha256', key).update(`midwatch/v1/${purpose}\n${id}\n${timestamp}\n`).update(body);
    const headers = {
      'midwatch-prober': id,
      'midwatch-timestamp': timestamp,
      'midwatch-signature': signature.digest('hex'),
    };
    const reply = await post(new URL(`${origin}/api/v1/prober/${purpose}`), body, headers, stop);
    if (purpose === 'poll') this.clock.compare(reply.headers.date, sentAt);
    if (reply.status >= 300) throw failureOf(reply);
    return parsed<Body>(reply.text);
  }
}

function parsed<Body>(text: string): Body | undefined {
  try {
    return JSON.parse(text) as Body;
  } catch {
    return undefined;
  }
}

function failureOf({ status, text }: Reply): Error {
  if (status < 400) return new Error('it answered with a redirect. Set MIDWATCH_CONTROL_ORIGIN to the final origin');
  const detail = parsed<{ detail?: unknown }>(text)?.detail;
  if (typeof detail === 'string') return new Rejection(status, cut(detail, 300));
  return Object.assign(new Error(`it answered ${status}`), { status });
}
