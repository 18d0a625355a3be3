import { EventLog1798200000000 } from './1798200000000-event-log';
import { BesideTheLog1798200000001 } from './1798200000001-beside-the-log';
import { ReadModels1798200000002 } from './1798200000002-read-models';

export const MIGRATIONS = [EventLog1798200000000, BesideTheLog1798200000001, ReadModels1798200000002];
