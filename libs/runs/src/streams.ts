import type { StreamKind } from '#libs/contracts';
import { runStream } from './run';
import { revisionStream, runbookStream } from './runbook';
import { runnerStream } from './runner';
import { settingsStream } from './settings';

export const RUN_STREAMS: StreamKind<unknown>[] = [
  settingsStream,
  runbookStream,
  revisionStream,
  runnerStream,
  runStream,
];
