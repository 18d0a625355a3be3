#!/usr/bin/env node
import { parseArgs } from 'node:util';
import type { Options } from './options';
import { note, tolerateClosedPipes } from './output/streams';

/** As `engines` in package.json says. npm only warns of an older one, which then fails in ways that name no cause. */
const OLDEST_NODE = '20.19';

async function main(): Promise<void> {
  if (isTooOld(process.versions.node)) {
    note(`error: Midwatch needs Node ${OLDEST_NODE} or later, and ${process.execPath} is ${process.versions.node}.`);
    note('Install a newer one, and put it first on the PATH.');
    process.exitCode = 1;
    return;
  }
  const options = plainStatus();
  if (options) await (await import('./commands/status')).status(options);
  else await (await import('./grammar/program')).createProgram().parseAsync();
}

function isTooOld(version: string): boolean {
  const [[major, minor], [leastMajor, leastMinor]] = [version.split('.'), OLDEST_NODE.split('.')];
  return (Number(major) - Number(leastMajor) || Number(minor) - Number(leastMinor)) < 0;
}

/**
 * Scripts poll `status`, and loading the grammar and the contracts would take a third of its time. So a well-formed
 * one skips them, and nothing that it loads imports a value from `#libs/contracts`.
 */
function plainStatus(): Options | undefined {
  try {
    const options = { data: { type: 'string' }, json: { type: 'boolean' } } as const;
    const { positionals, values } = parseArgs({ options, allowPositionals: true });
    return positionals.join(' ') === 'status' && values.data !== '' ? values : undefined;
  } catch {
    // The grammar knows the other options, and explains mistakes.
    return undefined;
  }
}

tolerateClosedPipes();

// The process ends by running out of work: `process.exit` would cut off output that a pipe has yet to take.
main().catch(async (error: unknown) => {
  const { reportFailure } = await import('./report');
  process.exitCode = reportFailure(error);
});
