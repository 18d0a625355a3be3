#!/usr/bin/env node
import { reportFailure } from './failure';
import { createProgram } from './grammar/program';
import { tolerateClosedPipes } from './output/streams';

tolerateClosedPipes();

// The process ends by running out of work: `process.exit` would cut off output that a pipe has yet to take.
createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = reportFailure(error);
  });
