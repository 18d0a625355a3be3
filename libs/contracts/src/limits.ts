const KIB = 1024;
const MIB = 1024 * KIB;

/** Files, requests and runs. `npm run reference` makes a page of each `*LIMITS` object and its comments. */
export const LIMITS = {
  /** An event, so that it fits the broker's 1 MiB with its envelope. */
  eventBytes: 900 * KIB,
  /** A request's body. */
  requestBytes: 8 * MIB,
  /** The body of a request to a route that needs no token. */
  openRequestBytes: 16 * KIB,
  /** A client's requests in a minute, at one gateway, by default. Past it: 429. */
  requestsPerMinute: 120_000,
  /** A client's requests under way, at one gateway. Past it: they wait their turn. */
  requestsAtOnce: 64,
  /** A client's requests that wait their turn, at one gateway. Past it: 429. */
  requestsWaiting: 2048,
  /** Different wrong tokens from one address in a minute, or repeats of one. Past it: 429. */
  failedLoginsPerMinute: 300,
  /** Levels in a document, a request's body, an input, a source or a dead letter's item. */
  nesting: 64,
  /** Triggers in one request. */
  triggersPerRequest: 1000,
  /** Events that the alerter or the projector is behind the log. Past it: batches of triggers wait. */
  eventsBehind: 20_000,
  /** A trigger's input. */
  inputBytes: 256 * KIB,
  /** A runner's `input`. Past it: it is still hashed, but fails a schema and is not handed to the job. */
  sourceInputBytes: 32 * MIB,
  /** Checking an input against its schema. */
  schemaCheckSeconds: 5,
  /**
   * Runs sure to fit in one runner's line; twice as many never do. Past it: a trigger gets 429, and a slot is skipped.
   */
  waitingRunsPerRunner: 100_000,
  /** Missed slots that are made up. Past it: the older ones are recorded as skipped. */
  catchUpSlots: 1000,
  /** Items on a page of a list. */
  pageItems: 1000,
  /** The data on a page of events. Past it: the page ends early. */
  pageBytes: 8 * MIB,
  /** Items that one command lists. */
  listedItems: 100_000,
  /** Slots that `next` lists. */
  listedSlots: 10_000,
  /** Open feeds at one gateway. Past it: 429. */
  feedSubscribers: 2000,
  /** A YAML file, an `env_file`, or an input's schema. */
  fileBytes: 4 * MIB,
  /** A document, with its aliases written out. */
  documentBytes: 128 * KIB,
  /** Documents in one `apply`. */
  documentsPerApply: 5000,
  /** A crontab. */
  crontabBytes: 256 * KIB,
  /** A crontab's jobs and variables. */
  crontabEntries: 2000,
  /** Names of variables in a crontab. Each is written into every runbook below it. */
  crontabVariables: 100,
  /** Entries in the folders that are searched, or files that a glob matches. */
  folderEntries: 200_000,
  /** A secret's value. */
  secretBytes: 64 * KIB,
  /** The start of an attempt's output that is always kept. Past it: only the end is sure to be. */
  outputHeadChars: 1 * MIB,
  /** The end of an attempt's output that is always kept. Past it: what is older may be dropped. */
  outputTailChars: 4 * MIB,
  /** A report line. Past it: it is passed over; if it starts with `error` or `dead_letter`, the attempt fails. */
  reportLineBytes: 256 * KIB,
  /** An attempt's report. Past it: the attempt fails. */
  reportBytes: 256 * MIB,
  /** A summary, a symptom, a heartbeat's note or a dead letter's reason. Past it: it is cut. */
  textChars: 4000,
  /** Dead letters of one attempt. Past it: the attempt fails, and the earlier ones are kept. */
  deadItemsPerAttempt: 1000,
  /** Those dead letters together. Past it: the attempt fails, and the earlier ones are kept. */
  deadItemsBytes: 16 * MIB,
} as const;
