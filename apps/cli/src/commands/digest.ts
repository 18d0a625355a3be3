import { clientFor } from '../connection';
import type { Options } from '../options';
import { note, printResult } from '../output/streams';

export async function digest(options: Options & { send?: boolean }): Promise<void> {
  const client = await clientFor(options);
  const digest = await client.digest({ send: options.send });
  printResult(options, digest, digest.text.trimEnd());
  if (digest.sent) note('It is on its way to the owner.');
}
