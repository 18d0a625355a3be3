import type { StreamKind } from '#libs/contracts';
import { installationSpendStream, meterWarningStream, runnerSpendStream, tabStream } from './budget';
import { deadItemStream } from './dead-items';
import { delayStream } from './delay';
import { gateStream } from './gate';
import { keyStream } from './key';
import { runStream } from './run';
import { revisionStream, runbookStream } from './runbook';
import { runnerStream } from './runner';
import { originsStream, settingsStream } from './settings';

export const RUN_STREAMS: StreamKind<unknown>[] = [
  settingsStream,
  originsStream,
  runbookStream,
  revisionStream,
  runnerStream,
  gateStream,
  runStream,
  delayStream,
  keyStream,
  runnerSpendStream,
  installationSpendStream,
  tabStream,
  meterWarningStream,
  deadItemStream,
];
