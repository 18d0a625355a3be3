import { BACKTEST_LIMITS, type BacktestPage, type BacktestResult } from '#libs/contracts';
import { parseDuration } from '#libs/runs';
import { clientFor } from '../connection';
import { loadValid, notePassedOver, refuseFaults } from '../definition-files';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withProgress } from '../output/progress';
import { note, print, printJson } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { count, oneLine, seconds } from '../output/text';

type Row = BacktestPage & { change: string; was_at?: string };

const COLUMNS: Columns<Row> = {
  CHANGE: (row) => row.change,
  SUBJECT: (row) => row.subject,
  CLASS: (row) => row.class,
  AT: (row) => seconds(row.at),
  WAS: ({ at, was_at }) => was_at && `${seconds(was_at)} (${shift(Date.parse(at) - Date.parse(was_at))})`,
};

export async function backtest(paths: string[], options: Options & { since: string }): Promise<void> {
  const back = parseDuration(options.since) ?? 0;
  if (back < 1 || back > BACKTEST_LIMITS.seconds)
    throw new Failure(EXIT.usage, '--since takes a duration from 1s to 3650d, such as 12h or 30d.');
  const { documents, passedOver } = await loadValid(paths, options);
  notePassedOver(passedOver);
  const client = await clientFor(options);
  const result = await withProgress('backtest', client.backtest({ documents, seconds: back })).catch((error: unknown) =>
    refuseFaults(error, options),
  );

  const { added, dropped, moved, unjudged } = result;
  if (options.json) printJson({ added, dropped, moved, ...(unjudged.length > 0 && { unjudged }) });
  else await printDifferences(result);
  if (Date.parse(result.until) - Date.parse(result.since) < Math.round(back * 1000))
    note(`note: retention has deleted older attempts, so the period starts at ${seconds(result.since)}.`);
  for (const { subject, key, reason } of unjudged)
    note(
      oneLine(
        `warning: ${key === null ? subject : `the edit of ${key} in ${subject}`} is left out of the backtest: ${reason}.`,
      ),
    );
  if (!options.json && result.pages.before + result.pages.after > 0)
    note("Only each incident's first page counts here, and no repeat or escalation.");
  const { recorded, before } = result.pages;
  if (recorded !== before) {
    note(
      `note: the log has ${count(recorded, 'page')} in this period, and the simulation without your edits has ${before}. ` +
        'It assumes an alerter that is never down or behind.',
    );
  }
}

async function printDifferences({ since, pages, unjudged, ...result }: BacktestResult): Promise<void> {
  const changes = ['added', 'dropped', 'moved'] as const;
  const rows = changes.flatMap((change) => result[change].map((page): Row => ({ change, ...page })));
  rows.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const period = `since ${seconds(since)}`;
  if (rows.length === 0) {
    const but = unjudged.length > 0 ? `, but ${count(unjudged.length, 'edit')} had to be left out` : '';
    return print(`No difference in the ${count(pages.before, 'page')} ${period}${but}.`);
  }
  await printTable(rows, COLUMNS);
  const tally = changes.map((change) => `${result[change].length} ${change}`).join(', ');
  print(`${count(pages.before, 'page')} ${period} would have been ${pages.after}: ${tally}.`);
}

function shift(ms: number): string {
  const total = Math.round(Math.abs(ms) / 1000);
  const parts = [`${Math.floor(total / 3600)}h`, `${Math.floor(total / 60) % 60}m`, `${total % 60}s`];
  return `${ms < 0 ? '-' : '+'}${parts.filter((part) => !part.startsWith('0')).join('') || '0s'}`;
}
