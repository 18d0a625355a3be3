#!/usr/bin/env node
import { runProgram } from './grammar/program';
import { tolerateClosedPipes } from './output/streams';

tolerateClosedPipes();

// The process ends by running out of work: `process.exit` would cut off output that a pipe has yet to take.
runProgram(process.argv.slice(2)).catch(async (error: unknown) => {
  const { reportFailure } = await import('./report');
  process.exitCode = reportFailure(error);
});
