import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { ProberPurpose } from '#libs/contracts';
import { PROBER_ID, proberKey } from '#libs/monitors';

const TOLERATED_SECONDS = 300;

export class Unsigned extends Error {}

interface Claim {
  prober: string;
  timestamp: string;
  signature: Buffer;
}

/** What the headers say. It throws for whatever can be refused before the body is read. */
export function claimIn(headers: IncomingHttpHeaders, now: number): Claim {
  const header = (name: string): string => String(headers[`midwatch-${name}`] ?? '');
  const [prober, timestamp, signature] = [header('prober'), header('timestamp'), header('signature')];
  if (!PROBER_ID.test(prober) || !/^\d{1,15}$/.test(timestamp) || !/^[0-9a-f]{64}$/i.test(signature))
    throw new Unsigned('Send the headers Midwatch-Prober, Midwatch-Timestamp and Midwatch-Signature.');
  if (Math.abs(now / 1000 - Number(timestamp)) > TOLERATED_SECONDS)
    throw new Unsigned(
      "Midwatch-Timestamp is more than 5 minutes from the control plane's time. Set the prober's clock.",
    );
  return { prober, timestamp, signature: Buffer.from(signature, 'hex') };
}

/** Keys derive from the secret, so a stranger's request costs no query. */
export function verify(secret: string, claim: Claim, purpose: ProberPurpose, body: Buffer): void {
  const { prober, timestamp, signature } = claim;
  const expected = createHmac('sha256', proberKey(secret, prober))
    .update(`midwatch/v1/${purpose}\n${prober}\n${timestamp}\n`)
    .update(body)
    .digest();
  if (!timingSafeEqual(signature, expected)) throw new Unsigned('The signature is wrong.');
}
