import assert from 'node:assert';
import { createHmac } from 'node:crypto';
import type { AttemptVerdict, AttemptsReply, NewProber, PollReply, ProberPurpose } from '#libs/contracts';
import type { Access, ApiReply } from './access';
import { jsonOrUndefined } from './cli';

/** What a request gets wrong, or does differently. */
interface Signing {
  key?: string;
  timestamp?: number;
  /** The purpose that the signature is made for. */
  purpose?: string;
  url?: string;
}

/** A prober that checks nothing: it says what a test tells it to, signed as the manual describes. */
export class SigningProber {
  constructor(
    private readonly url: string,
    readonly id: string,
    readonly key: string,
  ) {}

  static async create(installation: Access & { url: string }, network_label: string): Promise<SigningProber> {
    const { status, text, body } = await installation.api<NewProber>('POST', '/api/v1/probers', { network_label });
    assert.equal(status, 201, text);
    return new SigningProber(installation.url, body.prober_id, body.key);
  }

  headersFor(purpose: ProberPurpose, json: string, signing: Signing = {}): Record<string, string> {
    const { key = this.key, timestamp = Math.floor(Date.now() / 1000) } = signing;
    const signed = `midwatch/v1/${signing.purpose ?? purpose}\n${this.id}\n${timestamp}\n${json}`;
    return {
      'Midwatch-Prober': this.id,
      'Midwatch-Timestamp': String(timestamp),
      'Midwatch-Signature': createHmac('sha256', key).update(signed).digest('hex'),
    };
  }

  /** A string body is sent as it is. */
  async send<Body>(purpose: ProberPurpose, body: unknown, signing: Signing = {}): Promise<ApiReply<Body>> {
    const { url = this.url } = signing;
    const json = typeof body === 'string' ? body : JSON.stringify(body);
    const headers = this.headersFor(purpose, json, signing);
    const reply = await fetch(`${url}/api/v1/prober/${purpose}`, { method: 'POST', headers, body: json });
    const text = await reply.text();
    return { status: reply.status, headers: reply.headers, text, body: jsonOrUndefined(text) as Body };
  }

  async poll(version?: string): Promise<PollReply> {
    const { status, text, body } = await this.send<PollReply>('poll', { version });
    assert.equal(status, 200, text);
    return body;
  }

  async report(attempts: unknown[], signing?: Signing): Promise<AttemptVerdict[]> {
    const { status, text, body } = await this.send<AttemptsReply>('attempts', { attempts }, signing);
    assert.equal(status, 200, text);
    return body.results;
  }
}
