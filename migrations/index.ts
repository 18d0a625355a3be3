import { EventLog1798200000000 } from './1798200000000-event-log';
import { BesideTheLog1798200000001 } from './1798200000001-beside-the-log';
import { ReadModels1798200000002 } from './1798200000002-read-models';
import { Outputs1798200000003 } from './1798200000003-outputs';
import { Collections1798200000004 } from './1798200000004-collections';
import { Monitors1798200000005 } from './1798200000005-monitors';
import { Skills1798200000006 } from './1798200000006-skills';
import { Uptime1798200000007 } from './1798200000007-uptime';

import { Transcripts1798200000020 } from './1798200000020-transcripts';

export const MIGRATIONS = [
  EventLog1798200000000,
  BesideTheLog1798200000001,
  ReadModels1798200000002,
  Outputs1798200000003,
  Collections1798200000004,
  Monitors1798200000005,
  Skills1798200000006,
  Uptime1798200000007,
  Transcripts1798200000020,
];
