import type { Delivery, EmailChannel } from '#libs/contracts';
import { refused, type Lookup, type Outgoing } from '../sender';
import { fit, headline } from '../text';
import { cloudflare } from './cloudflare/cloudflare';
import type { Mail, Provider } from './provider';
import { resend } from './resend/resend';
import { sendgrid } from './sendgrid/sendgrid';
import { smtp } from './smtp/smtp';

const PROVIDERS = new Map<string, Provider>(Object.entries({ resend, sendgrid, cloudflare, smtp }));
const TEXT_CHARS = 250_000;
const ADDRESS = /^[^\p{Cc}\s<>@,;:"()]+@[^\p{Cc}\s<>@,;:"()]+$/u;

/** What MAIL_PROVIDER selects. Empty: mail is captured in the outbox. */
export function mailProvider(): string {
  return process.env.MAIL_PROVIDER?.trim().toLowerCase() ?? '';
}

export function hasMailProvider(): boolean {
  return mailProvider() !== '';
}

/** What keeps mail from being sent, each with its remedy. */
export function mailFaults(lookup: Lookup): string[] {
  const provider = PROVIDERS.get(mailProvider());
  if (!provider) {
    const fault = hasMailProvider() ? 'names no provider' : 'is not set';
    return [`MAIL_PROVIDER ${fault}: set it to one of ${[...PROVIDERS.keys()].join(', ')}`];
  }
  const faults = ['MAIL_FROM', ...provider.keys]
    .filter((name) => !lookup(name)?.trim())
    .map((name) => `${name} is not set: \`midwatch secrets set ${name}\``);
  if (lookup('MAIL_FROM')?.trim() && !senderOf(lookup)) {
    faults.push('MAIL_FROM is not one address: write it like midwatch@example.org or Midwatch <midwatch@example.org>');
  }
  return faults;
}

/** Plain text, through the one provider that is selected. There is no fallback to another. */
export async function send(
  { to, endpoint }: EmailChannel,
  { id, body }: Outgoing,
  timeoutMs: number,
  lookup: Lookup,
): Promise<Delivery> {
  const [provider, from, faults] = [PROVIDERS.get(mailProvider()), senderOf(lookup), mailFaults(lookup)];
  if (!provider || !from || faults.length > 0) return refused(faults.join('; '));
  if (!ADDRESS.test(to)) return refused('its recipient is not one mail address');
  const settings = Object.fromEntries(provider.keys.map((name) => [name, lookup(name)?.trim() ?? '']));
  const override = endpoint ?? lookup('MAIL_ENDPOINT')?.trim();
  if (override) settings.endpoint = override;
  // A mail reader would decode =?…?= in a subject, which could then hold anything.
  const subject = `[Midwatch] ${headline(body).replaceAll('=?', '= ?')}`;
  return provider.send({ id, from, to, subject, text: fit(body.text, TEXT_CHARS) }, settings, timeoutMs);
}

function senderOf(lookup: Lookup): Mail['from'] | undefined {
  const written = lookup('MAIL_FROM')?.trim() ?? '';
  const [, name = '', address = written] = /^"?([^\p{Cc}<>"\\]*)"? ?<(.*)>$/u.exec(written) ?? [];
  return ADDRESS.test(address) ? { address, name: name.trim() || 'Midwatch' } : undefined;
}
