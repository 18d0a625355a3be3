const KIB = 1024;
const MIB = 1024 * KIB;

/** The limit of every input. `docs/limits.md` states them for users. */
export const LIMITS = {
  /** Under the broker's 1 MiB, with room for the envelope. */
  eventBytes: 900 * KIB,
  requestBytes: 8 * MIB,
  /** Of a request to a route that needs no token. */
  openRequestBytes: 16 * KIB,
  /** These three are for each client, at one gateway. */
  requestsPerMinute: 120_000,
  requestsAtOnce: 64,
  requestsWaiting: 2048,
  failedLoginsPerMinute: 300,
  nesting: 64,
  triggersPerRequest: 1000,
  /** How far the alerter or the projector may be behind the log before batches of triggers wait. */
  eventsBehind: 20_000,
  inputBytes: 256 * KIB,
  /** Of a runner's `input:`. A larger one is still hashed, but has no schema check and is not handed to the job. */
  sourceInputBytes: 32 * MIB,
  schemaCheckSeconds: 5,
  waitingRunsPerRunner: 100_000,
  catchUpSlots: 1000,
  pageItems: 1000,
  /** Of the data on a page of events. A page that would hold more ends early. */
  pageBytes: 8 * MIB,
  listedItems: 100_000,
  listedSlots: 10_000,
  feedSubscribers: 2000,
  fileBytes: 4 * MIB,
  documentBytes: 128 * KIB,
  documentsPerApply: 5000,
  crontabBytes: 256 * KIB,
  crontabEntries: 2000,
  /** A crontab's variables are written into each runbook below them. */
  crontabVariables: 100,
  folderEntries: 200_000,
  secretBytes: 64 * KIB,
  outputHeadChars: 1 * MIB,
  outputTailChars: 4 * MIB,
  reportLineBytes: 256 * KIB,
  reportBytes: 256 * MIB,
  /** A summary, a symptom, a heartbeat's note or a dead letter's reason. Longer ones are cut. */
  textChars: 4000,
  deadItemsPerAttempt: 1000,
  deadItemsBytes: 16 * MIB,
} as const;
