import { hasMailProvider, mailFaults, mailProvider, type Lookup } from '#libs/channels';
import { INSTALLATION, OWNER_MAIL, type Finding, type Read } from '#libs/contracts';
import { confirmedMailStream } from '#libs/reviews';
import { readSettings } from '#libs/runs';

const check = 'mail';

/** A provider's acceptance is not a person's receipt, so it asks until the owner has confirmed this very set-up. */
export function mailFindings(read: Read, lookup: Lookup): Finding[] {
  const { owner_email, channels = {} } = readSettings(read);
  if (!hasMailProvider()) {
    if (owner_email === undefined && !Object.values(channels).some(({ type }) => type === 'email')) return [];
    return [{ check, level: 'warning', detail: 'Mail reaches only the local outbox.', fix: mailFaults(lookup)[0] }];
  }
  const faults = mailFaults(lookup);
  if (faults.length > 0) return faults.map((detail) => ({ check, level: 'error', detail }));
  if (owner_email === undefined) {
    const detail = 'Pages and digests that no channel takes reach only the local outbox.';
    return [{ check, level: 'warning', detail, fix: 'Set owner_email in midwatch.yaml.' }];
  }
  const confirmed = read(confirmedMailStream, INSTALLATION);
  if (confirmed?.to === owner_email && confirmed.provider === mailProvider()) {
    return [{ check, level: 'ok', detail: `A test mail reached ${owner_email}.` }];
  }
  const detail = `Nobody has confirmed that mail reaches ${owner_email}, whose mailbox should not depend on this host.`;
  const fix = `Verify MAIL_FROM with the provider. Run \`midwatch channels test ${OWNER_MAIL}\` and, once the mail has arrived, \`midwatch channels confirm-mail\`.`;
  return [{ check, level: 'warning', detail, fix }];
}
