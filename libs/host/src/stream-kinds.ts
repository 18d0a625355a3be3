import type { StreamKind } from '#libs/contracts';
import { deadLetterStream, incidentStream, noticeStream } from '#libs/incidents';
import { revisionStream, runStream, runbookStream, runnerStream, settingsStream } from '#libs/runs';

/** Every kind of stream in the log. Whichever service appends an event, it is folded into all that it belongs to. */
export const STREAM_KINDS: readonly StreamKind<unknown>[] = [
  settingsStream,
  runbookStream,
  revisionStream,
  runnerStream,
  runStream,
  incidentStream,
  noticeStream,
  deadLetterStream,
];
