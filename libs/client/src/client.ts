// Short commands load this file, so what only some methods need is loaded on demand.
import type {
  Applied,
  ApplyRequest,
  BacktestMessage,
  BacktestRequest,
  ChannelTest,
  CheckReport,
  CloudEvent,
  Collection,
  CollectionItem,
  DeadLetter,
  Digest,
  DigestRequest,
  EntryRequest,
  Erased,
  FeedQuery,
  Finding,
  Health,
  Imported,
  Incident,
  KillRequest,
  LoginLink,
  Monitor,
  MonitorCheck,
  NewProber,
  NewToken,
  OutboxItem,
  Output,
  Prober,
  ProberRequest,
  Published,
  PublishRequest,
  ReplayMessage,
  ReplayRequest,
  Run,
  RunbookEntry,
  Runner,
  RunOutput,
  Secret,
  Settings,
  Silence,
  SilenceRequest,
  Status,
  StepProgress,
  Token,
  TokenRequest,
  TranscriptStep,
  Triggered,
  TriggerRequest,
  Why,
} from '#libs/contracts';
import { Calls } from './calls';
import { open, readJson } from './transport';

/** For a request that waits on someone else's server, or on a user's command. */
const PATIENT = { silenceMs: 600_000 };
const part = encodeURIComponent;

/**
 * Midwatch's HTTP API. A method throws `ApiError` when it is refused and `Unreachable` when it gets no answer.
 * A list follows its cursors until it has `limit` items, or all of them.
 */
export class Client extends Calls {
  async health(): Promise<Health> {
    return readJson(this.access, await open(this.access, { method: 'GET', path: '/health', alsoAccept: 503 }));
  }

  status(): Promise<Status> {
    return this.ask('GET', '/status');
  }

  doctor(): Promise<Finding[]> {
    return this.ask('GET', '/doctor');
  }

  settings(): Promise<Settings> {
    return this.ask('GET', '/settings');
  }

  apply(request: ApplyRequest): Promise<Applied> {
    return this.ask('POST', '/apply', { body: request });
  }

  runners(limit?: number): Promise<Runner[]> {
    return this.list('/runners', {}, limit);
  }

  runner(name: string): Promise<Runner> {
    return this.ask('GET', `/runners/${part(name)}`);
  }

  pause(name: string): Promise<Runner> {
    return this.ask('POST', `/runners/${part(name)}/pause`);
  }

  resume(name: string): Promise<Runner> {
    return this.ask('POST', `/runners/${part(name)}/resume`);
  }

  kill(name: string, request: KillRequest = {}): Promise<Runner> {
    return this.ask('POST', `/runners/${part(name)}/kill`, { body: request });
  }

  revive(name: string): Promise<Runner> {
    return this.ask('POST', `/runners/${part(name)}/revive`);
  }

  unfreeze(name: string): Promise<Runner> {
    return this.ask('POST', `/runners/${part(name)}/unfreeze`);
  }

  silence(name: string, request: SilenceRequest): Promise<Silence> {
    return this.ask('POST', `/runners/${part(name)}/silence`, { body: request });
  }

  check(name: string): Promise<CheckReport> {
    return this.ask('POST', `/runners/${part(name)}/check`, PATIENT);
  }

  trigger(request: TriggerRequest, idempotencyKey?: string): Promise<Triggered>;
  trigger(requests: TriggerRequest[], idempotencyKey?: string): Promise<Triggered[]>;
  trigger(body: TriggerRequest | TriggerRequest[], idempotencyKey?: string): Promise<Triggered | Triggered[]> {
    const headers = idempotencyKey === undefined ? undefined : { 'idempotency-key': idempotencyKey };
    return this.ask('POST', '/runners/trigger', { body, headers });
  }

  runs(filter: { runner?: string } = {}, limit?: number): Promise<Run[]> {
    return this.list('/runs', filter, limit);
  }

  run(runId: string): Promise<Run> {
    return this.ask('GET', `/runners/runs/${part(runId)}`);
  }

  /** Waits until a run has ended, however it did. */
  async waitFor(runId: string, signal?: AbortSignal): Promise<Run> {
    const { setTimeout: delay } = await import('node:timers/promises');
    for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.5, 1000)) {
      const run = await this.run(runId);
      if (run.ended_at !== null) return run;
      await delay(pauseMs, undefined, { signal });
    }
  }

  cancel(runId: string): Promise<Run> {
    return this.ask('POST', `/runners/runs/${part(runId)}/cancel`);
  }

  output(runId: string, cursor?: string): Promise<RunOutput> {
    return this.ask('GET', `/runners/runs/${part(runId)}/output`, { query: { cursor } });
  }

  /** What runs have staged, newest first. */
  outputs(filter: { status?: string; target?: string; runner?: string } = {}, limit?: number): Promise<Output[]> {
    return this.list('/outputs', filter, limit);
  }

  stagedOutput(outputId: string): Promise<Output> {
    return this.ask('GET', `/outputs/${part(outputId)}`);
  }

  approve(outputId: string): Promise<Output> {
    return this.ask('POST', `/outputs/${part(outputId)}/approve`);
  }

  /** Sends an outside write again that failed or is uncertain. */
  retryOutput(outputId: string): Promise<Output> {
    return this.ask('POST', `/outputs/${part(outputId)}/retry`);
  }

  reject(outputId: string): Promise<Output> {
    return this.ask('POST', `/outputs/${part(outputId)}/reject`);
  }

  monitors(limit?: number): Promise<Monitor[]> {
    return this.list('/monitors', {}, limit);
  }

  monitor(name: string): Promise<Monitor> {
    return this.ask('GET', `/monitors/${part(name)}`);
  }

  pauseMonitor(name: string): Promise<Monitor> {
    return this.ask('POST', `/monitors/${part(name)}/pause`);
  }

  resumeMonitor(name: string): Promise<Monitor> {
    return this.ask('POST', `/monitors/${part(name)}/resume`);
  }

  silenceMonitor(name: string, request: SilenceRequest): Promise<Silence> {
    return this.ask('POST', `/monitors/${part(name)}/silence`, { body: request });
  }

  checkMonitor(name: string): Promise<MonitorCheck> {
    return this.ask('POST', `/monitors/${part(name)}/check`, PATIENT);
  }

  probers(limit?: number): Promise<Prober[]> {
    return this.list('/probers', {}, limit);
  }

  addProber(request: ProberRequest): Promise<NewProber> {
    return this.ask('POST', '/probers', { body: request });
  }

  revokeProber(proberId: string): Promise<void> {
    return this.tell('DELETE', `/probers/${part(proberId)}`);
  }

  transcript(runId: string): Promise<TranscriptStep[]> {
    return this.list(`/runners/runs/${part(runId)}/transcript`, {});
  }

  collections(limit?: number): Promise<Collection[]> {
    return this.list('/collections', {}, limit);
  }

  collectionItems(name: string, limit?: number): Promise<CollectionItem[]> {
    return this.list(`/collections/${part(name)}/items`, {}, limit);
  }

  incidents(limit?: number, filter: { subject?: string } = {}): Promise<Incident[]> {
    return this.list('/incidents', filter, limit);
  }

  acknowledge(incidentId: string): Promise<Incident> {
    return this.ask('POST', `/incidents/${part(incidentId)}/ack`);
  }

  resolve(incidentId: string): Promise<Incident> {
    return this.ask('POST', `/incidents/${part(incidentId)}/resolve`);
  }

  why(incidentId: string): Promise<Why> {
    return this.ask('GET', `/incidents/${part(incidentId)}/why`);
  }

  /** Runbook entries, newest first. */
  entries(limit?: number): Promise<RunbookEntry[]> {
    return this.list('/entries', {}, limit);
  }

  document(incidentId: string, request: EntryRequest): Promise<RunbookEntry> {
    return this.ask('POST', `/incidents/${part(incidentId)}/entry`, { body: request });
  }

  /** The open ones, oldest first. */
  deadLetters(limit?: number): Promise<DeadLetter[]> {
    return this.list('/dead-letters', {}, limit);
  }

  retryDeadLetter(id: string): Promise<DeadLetter> {
    return this.ask('POST', `/dead-letters/${part(id)}/retry`);
  }

  discardDeadLetter(id: string): Promise<DeadLetter> {
    return this.ask('POST', `/dead-letters/${part(id)}/discard`);
  }

  /** The name `owner_email` tests the owner's mail. */
  testChannel(name: string): Promise<ChannelTest> {
    return this.ask('POST', `/channels/${part(name)}/test`, PATIENT);
  }

  confirmMail(): Promise<void> {
    return this.tell('POST', '/mail/confirm');
  }

  digest(request: DigestRequest = {}): Promise<Digest> {
    return this.ask('POST', '/digest', { ...PATIENT, body: request });
  }

  /** Recorded events, newest first, back to the one after `after` and to the time `since`. */
  events({ after = 0, since, ...filter }: FeedQuery = {}, limit?: number): Promise<CloudEvent[]> {
    return this.list(
      '/events',
      filter,
      limit,
      ({ position, time }) => position > after && (since === undefined || Date.parse(time) >= Date.parse(since)),
    );
  }

  /**
   * The live feed, oldest first. Once it has connected, it reconnects by itself and neither skips nor repeats an
   * event. It ends when `signal` aborts.
   */
  async *follow(query: FeedQuery = {}, signal?: AbortSignal): AsyncIterable<CloudEvent> {
    const { follow } = await import('./feed');
    yield* follow(this.access, query, signal);
  }

  /** An event of another system. With an `id`, a repeat publishes nothing. A job's names its run, so a loop is cut. */
  publish(event: PublishRequest): Promise<Published> {
    const run_id = process.env.MIDWATCH_RUN_ID;
    return this.ask('POST', '/events', { body: run_id ? { ...event, data: { run_id, ...event.data } } : event });
  }

  outbox(limit?: number): Promise<OutboxItem[]> {
    return this.list('/outbox', {}, limit);
  }

  secrets(limit?: number): Promise<Secret[]> {
    return this.list('/secrets', {}, limit);
  }

  setSecret(name: string, value: string): Promise<Secret> {
    return this.ask('PUT', `/secrets/${part(name)}`, { body: { value } });
  }

  removeSecret(name: string): Promise<void> {
    return this.tell('DELETE', `/secrets/${part(name)}`);
  }

  loginLink(): Promise<LoginLink> {
    return this.ask('POST', '/login-links');
  }

  tokens(limit?: number): Promise<Token[]> {
    return this.list('/tokens', {}, limit);
  }

  createToken(request: TokenRequest): Promise<NewToken> {
    return this.ask('POST', '/tokens', { body: request });
  }

  revokeToken(tokenId: string): Promise<void> {
    return this.tell('DELETE', `/tokens/${part(tokenId)}`);
  }

  /** The bytes of an archive. */
  async *exportArchive(): AsyncIterable<Uint8Array> {
    yield* (await import('./long-calls')).download(this.access, '/archive');
  }

  async importArchive(
    upload: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
    onProgress?: (progress: StepProgress) => void,
  ): Promise<Imported> {
    return (await import('./long-calls')).operate(this.access, '/archive', { upload }, onProgress);
  }

  async erase(name: string, onProgress?: (progress: StepProgress) => void): Promise<Erased> {
    return (await import('./long-calls')).operate(this.access, '/erasures', { body: { name } }, onProgress);
  }

  /** The last message is `done` or `failed`. Leaving the loop before it interrupts the replay. */
  async *replay(request: ReplayRequest = {}): AsyncIterable<ReplayMessage> {
    yield* (await import('./long-calls')).messagesOf<ReplayMessage>(this.access, 'replay', request);
  }

  /** Its messages are like those of `replay`. */
  async *backtest(request: BacktestRequest): AsyncIterable<BacktestMessage> {
    yield* (await import('./long-calls')).messagesOf<BacktestMessage>(this.access, 'backtest', request);
  }
}
