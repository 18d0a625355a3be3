// What `import … from 'midwatch'` gives. These names are public.
export type {
  CloudEvent,
  FeedQuery,
  Incident,
  Monitor,
  Output,
  Problem,
  Run,
  Runner,
  RunStatus,
  TriggerRequest,
} from '#libs/contracts';
export { Client } from './client';
export { ApiError, Unreachable } from './errors';
export { context, report, type JobContext, type ReportLine } from './job';
export type { Access } from './transport';
