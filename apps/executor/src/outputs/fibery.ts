import { setTimeout as delay } from 'node:timers/promises';
import { post, refused } from '#libs/channels';
import { cut, type Delivery, type OutputTarget } from '#libs/contracts';
import type { RunOutputState } from '#libs/outputs';
import { hashOf } from '#libs/runs';

/** The most that one try makes: look, create, look again, and write the description. */
export const FIBERY_CALLS = 4;
/** A token may make three requests a second. */
export const FIBERY_GAP_MS = 350;
const REASON_CHARS = 300;

interface Answer {
  delivery: Delivery;
  result?: unknown;
}

/** One task in one workspace. Its id derives from the output's key, so a second try finds what the first one made. */
class Task {
  private calls = 0;
  private readonly id: string;
  private readonly space: string;

  constructor(
    private readonly settings: OutputTarget,
    private readonly output: RunOutputState,
    private readonly timeoutMs: number,
  ) {
    const hash = hashOf([output.origin.runner, output.summary.key]);
    this.id = hash.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*$/, '$1-$2-4$3-8$4-$5');
    this.space = settings.type?.split('/')[0] ?? '';
  }

  create(): Promise<Answer> {
    const { type, title_field = `${this.space}/Name` } = this.settings;
    const entity = { 'fibery/id': this.id, [title_field]: this.output.summary.title };
    return this.command('fibery.entity/create', { type, entity });
  }

  /** Its result has one row if the task exists. With a body to write, that row names the description's document. */
  find(): Promise<Answer> {
    const { type, body_field = `${this.space}/Description` } = this.settings;
    const select = this.output.body ? { secret: [body_field, 'Collaboration~Documents/secret'] } : { id: 'fibery/id' };
    const query = { 'q/from': type, 'q/select': select, 'q/where': ['=', ['fibery/id'], '$id'], 'q/limit': 1 };
    return this.command('fibery.entity/query', { query, params: { $id: this.id } });
  }

  async describe(secret: string): Promise<Delivery> {
    const command = { command: 'create-or-update-documents', args: [{ secret, content: this.output.body }] };
    const { delivery, result } = await this.post('/api/documents/commands', command);
    return delivery.outcome === 'accepted' && result !== true ? refused('Fibery did not take it') : delivery;
  }

  /** Fibery reports a command that failed inside a 200. */
  private async command(command: string, args: object): Promise<Answer> {
    const { delivery, result } = await this.post('/api/commands', [{ command, args }]);
    if (delivery.outcome !== 'accepted') return { delivery };
    const [reply] = [result].flat() as ({ success?: unknown; result?: { message?: unknown } } | null | undefined)[];
    if (reply?.success === true) return { delivery, result: reply.result };
    if (reply?.success !== false) return { delivery: { outcome: 'uncertain', detail: "the reply is not Fibery's" } };
    const reason = reply.result?.message;
    return {
      delivery: refused(`Fibery refused it${typeof reason === 'string' ? `: ${cut(reason, REASON_CHARS)}` : ''}`),
    };
  }

  private async post(path: string, body: unknown): Promise<Answer> {
    if (this.calls++ > 0) await delay(FIBERY_GAP_MS);
    const { url = '', token = '' } = this.settings;
    let result: unknown;
    const refine = (delivery: Delivery, reply: unknown): Delivery => {
      result = reply;
      return delivery;
    };
    const call = { url: URL.parse(path, url)?.href ?? '', headers: { authorization: `Token ${token}` }, refine };
    return { delivery: await post({ ...call, body: JSON.stringify(body) }, this.timeoutMs), result };
  }
}

function rowIn({ result }: Answer): { secret?: unknown } | undefined {
  return Array.isArray(result) ? (result[0] as { secret?: unknown } | undefined) : undefined;
}

/** Creates the task unless an earlier try did, and then writes its description, which cannot be set at creation. */
export async function createFiberyTask(
  settings: OutputTarget,
  output: RunOutputState,
  timeoutMs: number,
): Promise<Delivery> {
  const task = new Task(settings, output, timeoutMs);
  let found = output.attempt > 1 ? await task.find() : undefined;
  if (found && found.delivery.outcome !== 'accepted') return found.delivery;
  if (!found || !rowIn(found)) {
    const { delivery } = await task.create();
    if (delivery.outcome !== 'accepted' || !output.body) return delivery;
    found = await task.find();
  }
  if (!output.body) return found.delivery;

  const secret = rowIn(found)?.secret;
  let delivery = found.delivery;
  if (typeof secret === 'string') delivery = await task.describe(secret);
  else if (delivery.outcome === 'accepted') delivery = refused('`body_field` is not a rich text field');
  if (delivery.outcome === 'accepted') return delivery;
  return { ...delivery, detail: `the task is there, without its description: ${delivery.detail}` };
}
