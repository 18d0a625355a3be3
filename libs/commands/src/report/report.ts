import { cut, LIMITS, mapStrings, nestsDeeperThan, type DeadItem, type Heartbeat } from '#libs/contracts';
import type { Failure, Reported } from '../protocol';
import { Lines, type Line } from './lines';
import { ReportedOutputs } from './outputs';
import { amountIn, classOf, countIn, failureOf, isObject, parseObjects, scalarText } from './values';

const MAX_NOTES = 20;
/** Leaves room in the event for the reason and the ids. */
const MAX_ITEM_BYTES = LIMITS.eventBytes - 64 * 1024;
const KEYS = 'heartbeat, produced, summary, usage, output, dead_letter and error';
const USAGE_KEYS = ['input_tokens', 'output_tokens', 'usd'];

/** Adds up the report lines of one attempt. */
export class Report {
  private readonly lines = new Lines(LIMITS.reportLineBytes, (line) => this.read(line));
  private readonly outputs = new ReportedOutputs((text) => this.mask(text));
  private produced = 0;
  private tokens = 0;
  private microDollars = 0;
  private summary: string | null = null;
  private heartbeat: Heartbeat | null = null;
  private failure: Failure | null = null;
  private deadItems: DeadItem[] = [];
  private deadCount = 0;
  private deadBytes = 0;
  private notes = 0;
  private notedUnpriced = false;
  private changed = false;

  constructor(
    private readonly mask: (text: string) => string,
    private readonly onNote: (text: string) => void,
  ) {}

  write(bytes: Buffer): void {
    this.lines.write(bytes);
  }

  endLine(): void {
    this.lines.end();
  }

  /** The totals, if they may have changed since the last call. */
  take(): Reported | undefined {
    if (!this.changed) return undefined;
    const { produced, tokens, summary, heartbeat, failure, deadItems } = this;
    this.changed = false;
    this.deadItems = [];
    return {
      progress: { produced, tokens, cost_usd: this.microDollars / 1e6, summary },
      heartbeat,
      failure,
      deadItems,
      outputs: this.outputs.take(),
    };
  }

  /** The first failure is usually the cause, so it stays, unless a `state` error follows. */
  fail(
    message: string,
    failureClass: Failure['class'] = 'unknown',
    { http_status, credential }: Partial<Failure> = {},
  ): void {
    if (this.failure && (this.failure.class === 'state' || failureClass !== 'state')) return;
    this.failure = {
      class: failureClass,
      message: this.clean(message),
      http_status,
      credential: credential && this.clean(credential),
    };
    this.changed = true;
  }

  note(text: string): void {
    this.notes++;
    if (this.notes <= MAX_NOTES) this.onNote(cut(this.mask(text), 300));
    else if (this.notes === MAX_NOTES + 1) this.onNote('Further faults in the report are not noted.');
  }

  private read({ number, text, tooLong, garbled }: Line): void {
    const objects = tooLong ? undefined : parseObjects(text);
    if (objects) {
      if (garbled) this.note(`Report line ${number} is not UTF-8, so some of its characters are lost.`);
      for (const [key, value] of objects.flatMap((fields) => Object.entries(fields))) {
        // Many serializers write a field that is not set as null.
        const fault = value === null ? undefined : this.apply(key, value);
        if (fault) this.note(`Report line ${number}: ${fault}.`);
      }
      this.changed = true;
      return;
    }
    const fault = tooLong ? `is over the limit of ${LIMITS.reportLineBytes} bytes` : 'is not one JSON object';
    this.note(`Report line ${number} ${fault}, and was passed over.`);
    // A job that tried to report an error, or to hand over work, must not pass for a success.
    const key = /^(?:\[?\s*\{\s*["']?|")(error|dead_letter|output)["']?\s*:/.exec(text)?.[1];
    const named = key === 'error' ? /class["']?\s*:\s*["']?(\w+)/.exec(text)?.[1] : undefined;
    if (key === 'error' || key === 'output' || (key && tooLong))
      this.fail(`the \`${key}\` on report line ${number} ${fault}`, classOf(named));
  }

  /** Gives what is wrong with the value, if anything. */
  private apply(key: string, value: unknown): string | void {
    switch (key) {
      case 'heartbeat':
        this.heartbeat = { at: new Date().toISOString(), note: this.clean(scalarText(value) ?? '') };
        return;
      case 'produced': {
        const amount = amountIn(value);
        if (amount === undefined) return '`produced` must be a number, 0 or more';
        this.produced += amount;
        return;
      }
      case 'summary': {
        const text = scalarText(value);
        if (text === undefined) return '`summary` must be text';
        this.summary = this.clean(text);
        return;
      }
      case 'usage':
        return this.addUsage(value);
      case 'dead_letter':
        return this.addDeadItem(value);
      case 'error': {
        const failure = failureOf(value);
        this.fail(failure.message, failure.class, failure);
        const named = isObject(value) ? scalarText(value.class) : undefined;
        if (!named || failure.class !== 'unknown' || /^unknown$/i.test(named)) return;
        return `the class "${named}" is none of model, tool, state and unknown, and counts as unknown`;
      }
      case 'output': {
        const fault = this.outputs.add(value);
        return fault && this.fail(`the job reported an \`output\` that cannot be staged: ${fault}`);
      }
      default:
        return `the key "${key}" is unknown. The keys are ${KEYS}`;
    }
  }

  /** Each field that is right counts, so that a slip in one loses no money. */
  private addUsage(usage: unknown): string | void {
    if (!isObject(usage)) return '`usage` must be an object, such as {"usd": 0.004}';
    const usd = amountIn(usage.usd ?? 0);
    const counts = [usage.input_tokens ?? 0, usage.output_tokens ?? 0].map(countIn);
    for (const count of counts) this.tokens += count ?? 0;
    if (usd === undefined) return '`usage.usd` must be a number, 0 or more';
    this.microDollars += Math.round(usd * 1e6);
    if (counts.includes(undefined))
      return '`usage.input_tokens` and `usage.output_tokens` must be whole numbers, 0 or more';
    // A provider's own usage object has further keys, but one with none of these would pass for free.
    if (Object.keys(usage).length > 0 && !USAGE_KEYS.some((key) => key in usage))
      return `\`usage\` has none of ${USAGE_KEYS.join(', ')}, so nothing was counted`;
    if (this.notedUnpriced || (usage.usd ?? null) !== null || !counts.some(Boolean)) return;
    this.notedUnpriced = true;
    return '`usage` has tokens and no `usd`, so it counts against no budget. Add `usd`, or use `meter`';
  }

  private addDeadItem(letter: unknown): string | void {
    if (!isObject(letter) || letter.item === undefined) return '`dead_letter` must be an object with an `item`';
    const refuse = (what: string): void => this.fail(`${what}. Hand over fewer or smaller items, such as their ids`);
    if (this.deadCount >= LIMITS.deadItemsPerAttempt) {
      return refuse(`the job reported more than ${LIMITS.deadItemsPerAttempt} dead letters`);
    }
    if (nestsDeeperThan(letter.item, LIMITS.nesting)) {
      return refuse(`a dead letter's item has more than ${LIMITS.nesting} levels`);
    }
    const json = JSON.stringify(mapStrings(letter.item, this.mask), (_, value: unknown) =>
      typeof value === 'number' && this.mask(String(value)) !== String(value) ? this.mask(String(value)) : value,
    );
    const bytes = Buffer.byteLength(json);
    if (bytes > MAX_ITEM_BYTES) return refuse(`a dead letter's item is over ${MAX_ITEM_BYTES} bytes when stored`);
    if (this.deadBytes + bytes > LIMITS.deadItemsBytes) {
      return refuse(`the job reported more than ${LIMITS.deadItemsBytes} bytes of dead letters`);
    }
    this.deadCount++;
    this.deadBytes += bytes;
    this.deadItems.push({ item: JSON.parse(json), reason: this.clean(scalarText(letter.reason) ?? 'no reason given') });
  }

  /** Masked first: a secret that is cut in two would not be found. */
  private clean(text: string): string {
    return cut(this.mask(text), LIMITS.textChars);
  }
}
