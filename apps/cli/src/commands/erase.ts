import type { Erased } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withProgressBar } from '../output/progress';
import { note, printResult } from '../output/streams';
import { count } from '../output/text';

export async function erase(name: string, options: Options & { yes?: boolean }): Promise<void> {
  if (!options.yes) {
    const warning = `This removes ${name} and all of its history, and cannot be undone`;
    throw new Failure(EXIT.usage, `${warning}. To go ahead, run \`midwatch erase ${name} --yes\`.`);
  }
  const client = await clientFor(options);
  const erased = await withProgressBar((show) =>
    client.erase(name, ({ step, done, total }) => show(step, done, total)),
  );
  const sentence = `Erased ${name}: ${count(erased.erased, 'event')} gone, and ${erased.rewritten} more rewritten.`;
  printResult(options, erased, sentence);
  for (const warning of warningsOf(erased)) note(`warning: ${warning}`);
}

function warningsOf({ name, mentions, mentioned_at, streams_cleared }: Erased): string[] {
  const kept =
    `"${name}" is still a word in ${count(mentions, 'event')}, as part of something else, such as another runner's ` +
    `command or file. See position ${mentioned_at.join(', ')} of the log.`;
  const waiting = "The broker's streams still have it, until a relay runs. Check that one does: `midwatch doctor`.";
  return [...(mentions > 0 ? [kept] : []), ...(streams_cleared ? [] : [waiting])];
}
