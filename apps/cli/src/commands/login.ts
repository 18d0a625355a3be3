import { clientFor } from '../connection';
import type { Options } from '../options';
import { note, printResult } from '../output/streams';
import { seconds } from '../output/text';

export async function login(options: Options): Promise<void> {
  const client = await clientFor(options);
  const link = await client.loginLink();
  note(`This link opens the dashboard once, until ${seconds(link.expires_at)}.`);
  printResult(options, link, link.url);
}
