import { clientFor } from '../connection';
import { EXIT } from '../failure';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, printResult } from '../output/streams';
import { oneLine } from '../output/text';

export async function test(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const result = await withWaitingLine('Sending the test', client.testChannel(name));
  printResult(options, result, oneLine(`The test of ${result.channel} was ${result.outcome}: ${result.detail}`));
  const isMail = name === 'owner_email';
  if (result.outcome !== 'accepted') {
    process.exitCode = EXIT.failed;
    note(`Check ${isMail ? 'the MAIL_ variables' : "the channel's settings and secrets"}, and test it again.`);
  } else if (isMail) note('Once it has reached the mailbox, run `midwatch channels confirm-mail`.');
}

export async function confirmMail(options: Options): Promise<void> {
  const client = await clientFor(options);
  await client.confirmMail();
  printResult(options, { confirmed: true }, 'Noted that mail reaches the owner.');
}
