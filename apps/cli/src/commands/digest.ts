import { clientFor } from '../connection';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, printResult } from '../output/streams';

export async function digest(options: Options & { send?: boolean }): Promise<void> {
  const client = await clientFor(options);
  const digest = await withWaitingLine('Writing the review', client.digest({ send: options.send }));
  printResult(options, digest, digest.text.trimEnd());
  if (!digest.sent) return;
  note(
    digest.outbox_only
      ? 'It reaches only `midwatch outbox`. Set digest_channel, or owner_email and MAIL_PROVIDER.'
      : 'It is on its way.',
  );
}
