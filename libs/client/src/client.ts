// Short commands load this file, so what only some methods need is loaded on demand.
import type {
  Applied,
  ApplyRequest,
  ChannelTest,
  CheckReport,
  CloudEvent,
  DeadLetter,
  Digest,
  DigestRequest,
  EntryRequest,
  FeedQuery,
  Finding,
  Health,
  Incident,
  KillRequest,
  NewToken,
  OutboxItem,
  Page,
  ReplayMessage,
  ReplayRequest,
  Run,
  RunbookEntry,
  Runner,
  RunOutput,
  Secret,
  Silence,
  SilenceRequest,
  Status,
  Token,
  TokenRequest,
  Triggered,
  TriggerRequest,
  Why,
} from '#libs/contracts';
import { Unreachable } from './errors';
import { type Access, type Call, open, readJson } from './transport';

const API = '/api/v1';
/** For a request that waits on someone else's server, or on a user's command. */
const PATIENT = { silenceMs: 600_000 };
const part = encodeURIComponent;

/**
 * Midwatch's HTTP API. A method throws `ApiError` when it is refused and `Unreachable` when it gets no answer.
 * A list follows its cursors until it has `limit` items, or all of them.
 */
export class Client {
  constructor(private readonly access: Access) {}

  async health(): Promise<Health> {
    return readJson(this.access, await open(this.access, { method: 'GET', path: '/health', alsoAccept: 503 }));
  }

  status(): Promise<Status> {
    return this.ask('GET', '/status');
  }

  doctor(): Promise<Finding[]> {
    return this.ask('GET', '/doctor');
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

  cancel(runId: string): Promise<Run> {
    return this.ask('POST', `/runners/runs/${part(runId)}/cancel`);
  }

  output(runId: string, cursor?: string): Promise<RunOutput> {
    return this.ask('GET', `/runners/runs/${part(runId)}/output`, { query: { cursor } });
  }

  incidents(limit?: number): Promise<Incident[]> {
    return this.list('/incidents', {}, limit);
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

  /** Recorded events, newest first, back to the one after `after`. */
  events({ after = 0, ...filter }: FeedQuery = {}, limit?: number): Promise<CloudEvent[]> {
    return this.list('/events', filter, limit, (event) => event.position > after);
  }

  /**
   * The live feed, oldest first. Once it has connected, it reconnects by itself and neither skips nor repeats an
   * event. It ends when `signal` aborts.
   */
  async *follow(query: FeedQuery = {}, signal?: AbortSignal): AsyncIterable<CloudEvent> {
    const { follow } = await import('./feed');
    yield* follow(this.access, query, signal);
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

  tokens(limit?: number): Promise<Token[]> {
    return this.list('/tokens', {}, limit);
  }

  createToken(request: TokenRequest): Promise<NewToken> {
    return this.ask('POST', '/tokens', { body: request });
  }

  revokeToken(tokenId: string): Promise<void> {
    return this.tell('DELETE', `/tokens/${part(tokenId)}`);
  }

  /** The last message is `done` or `failed`. Leaving the loop before it interrupts the replay. */
  async *replay(request: ReplayRequest = {}): AsyncIterable<ReplayMessage> {
    const { readBlocks } = await import('./server-sent');
    // Comparing and swapping a large read model reports no progress, however long it takes.
    const reply = await open(this.access, { method: 'POST', path: `${API}/replay`, body: request, silenceMs: 0 });
    for await (const { data } of readBlocks<ReplayMessage>(this.access, reply)) {
      if (!data) continue;
      yield data;
      if (data.kind !== 'progress') return;
    }
    throw new Unreachable(this.access.url, 'the replay broke off');
  }

  private async ask<Reply>(method: Call['method'], route: string, rest: Partial<Call> = {}): Promise<Reply> {
    return readJson(this.access, await open(this.access, { ...rest, method, path: API + route }));
  }

  /** For a route whose reply has no body. */
  private async tell(method: Call['method'], route: string): Promise<void> {
    const reply = await open(this.access, { method, path: API + route });
    reply.resume();
  }

  /** Stops early at the first page that holds an item which is not `wanted`. */
  private async list<Item>(
    route: string,
    filter: object,
    limit: number = Infinity,
    wanted: (item: Item) => boolean = () => true,
  ): Promise<Item[]> {
    const { LIMITS } = await import('#libs/contracts');
    const items: Item[] = [];
    let cursor: string | undefined;
    while (items.length < limit) {
      const query = { ...filter, limit: Math.min(limit - items.length, LIMITS.pageItems), cursor };
      const page = await this.ask<Page<Item>>('GET', route, { query });
      items.push(...page.items.filter(wanted));
      if (page.next_cursor === null || !page.items.every(wanted)) break;
      cursor = page.next_cursor;
    }
    return items;
  }
}
