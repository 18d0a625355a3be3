#!/usr/bin/env node
import { parseArgs } from 'node:util';
import type { Options } from './options';
import { tolerateClosedPipes } from './output/streams';

async function main(): Promise<void> {
  const options = plainStatus();
  if (options) await (await import('./commands/status')).status(options);
  else await (await import('./grammar/program')).createProgram().parseAsync();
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
