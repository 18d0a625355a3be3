import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { LIMITS, PING_LIMITS, storable } from '#libs/contracts';
import { Database } from '#libs/event-log';
import { Installation } from '#libs/host';
import type { Ping } from '#libs/pings';
import { appendOutput } from '#libs/run-output';
import { SecretStore } from '#libs/secrets';

/** What a cut may have left of a ping key or a UUID. */
const BROKEN_ADDRESS = /[0-9a-f-]{1,36}$/i;

/** Turns what a job posted into text that is safe to keep, and keeps it as its run's output. */
@Injectable()
export class Bodies {
  constructor(
    private readonly database: Database,
    private readonly installation: Installation,
    private readonly secrets: SecretStore,
  ) {}

  async read(request: IncomingMessage, runner: string): Promise<string> {
    const { bytes, whole } = await firstBytes(request);
    if (bytes.length === 0) return '';
    const { Masker, matchersFor } = await import('#libs/commands');
    const masker = new Masker(
      matchersFor([...(await this.secrets.values()).values(), ...this.installation.ownSecrets()]),
    );
    // Addresses go first: a short secret that is masked inside one would leave the rest of it to be seen.
    const text = this.installation.pings.mask(storable(new TextDecoder().decode(bytes)), runner);
    // A masker that is not ended holds back what may be the start of a secret.
    return whole ? masker.write(text) + masker.end() : masker.write(text).replace(BROKEN_ADDRESS, '');
  }

  async keep(runId: string, { kind, body }: Ping): Promise<void> {
    // A run's last words are kept however much it has logged.
    const room = kind === 'success' || kind === 'fail' ? Number.MAX_SAFE_INTEGER : LIMITS.outputHeadChars;
    await appendOutput(this.database, runId, body.endsWith('\n') ? body : `${body}\n`, room);
  }
}

/** The rest is read and dropped, since a client that is cut off while it sends never sees the answer. */
async function firstBytes(request: IncomingMessage): Promise<{ bytes: Buffer; whole: boolean }> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if (length < PING_LIMITS.bodyBytes) chunks.push(chunk);
    length += chunk.length;
  }
  return { bytes: Buffer.concat(chunks).subarray(0, PING_LIMITS.bodyBytes), whole: length <= PING_LIMITS.bodyBytes };
}
