import type { Surroundings } from '#libs/checks';
import type { CommandAttempt, OutputChunk, RunningCommand } from '#libs/commands';
import { NO_PROGRESS, PROVIDER_VARIABLES, storable, type Heartbeat, type Provider } from '#libs/contracts';
import type { Claim, Ending } from '../claim';
import type { Meter } from '.';
import type { MeteredUsage, MeterSession } from './session';

/** Time for a program to report its 402 and end by itself. It can spend nothing meanwhile. */
const REFUSAL_GRACE_MS = 2000;
/** A shorter key is a placeholder, such as `none`, which other variables may well contain. */
const SHORTEST_KEY = 8;

type Reported = Parameters<CommandAttempt['onProgress']>;

/** A command whose model calls go through the meter. It joins the meter's news with the command's own. */
export class MeteredCommand {
  private usage: MeteredUsage = { calls: 0, tokens: 0, cost_usd: 0 };
  private reported: Reported = [NO_PROGRESS, null];
  private heartbeat: Heartbeat | null = null;
  private command: RunningCommand | undefined;
  private stopping: NodeJS.Timeout | undefined;
  /** The meter's lines push the command's own output along. */
  private readonly printed = { end: 0, shift: 0, midLine: false };

  constructor(
    private readonly claim: Claim,
    private readonly attempt: CommandAttempt,
    private readonly surroundings: Surroundings,
  ) {}

  /** From then on its budgets are the meter's business, and what it reports is not counted. */
  get hasCalled(): boolean {
    return this.usage.calls > 0;
  }

  async run(meter: Meter, start: (attempt: CommandAttempt) => RunningCommand): Promise<Ending> {
    const { meter: providers = [], base_url: baseUrl } = this.claim.definition;
    const session = await meter.open(this.claim, {
      providers: Object.fromEntries(providers.map((provider) => [provider, { baseUrl }])),
      surroundings: this.surroundings,
      onCall: (note, usage) => this.called(note, usage),
      warn: (line) => this.note(line),
    });
    this.command = start({
      ...this.attempt,
      lent: lentBy(session, providers),
      withheld: session.realKeys.filter((key) => key.length >= SHORTEST_KEY),
      onOutput: (chunk) => this.print(chunk),
      onProgress: (...reported) => {
        this.reported = reported;
        this.tell();
      },
    });
    const ending = await this.command.done;
    const { refusal } = (this.usage = await session.close());
    clearTimeout(this.stopping);
    const { result } = ending;
    if (this.usage.calls === 0 && result.exit_code !== null) {
      const variables = providers.map((provider) => PROVIDER_VARIABLES[provider].baseUrl).join(' or ');
      const warning = `No call went through the meter. If the command calls a model, have it use ${variables}.`;
      this.note(warning);
      // A command that failed before its first call has a notice of its own, which names the real cause.
      if (result.status === 'succeeded') await meter.notify(this.claim, warning);
    }
    // The log words the end of an attempt that was stopped.
    const isStopped = refusal !== undefined && result.status !== 'lost' && result.failure_class !== 'state';
    const stop = isStopped && ({ status: 'cancelled', failure_class: null, error: refusal } as const);
    return { ...ending, result: { ...result, ...this.metered(), ...stop } };
  }

  private metered(): Partial<MeteredUsage> {
    const { calls, tokens, cost_usd } = this.usage;
    return calls > 0 ? { tokens, cost_usd } : {};
  }

  private called(note: string, usage: MeteredUsage): void {
    this.usage = usage;
    this.heartbeat = { at: new Date().toISOString(), note };
    if (usage.refusal !== undefined) this.stopping ??= setTimeout(() => this.command?.cancel(), REFUSAL_GRACE_MS);
    this.tell();
  }

  private tell(): void {
    const [progress, own, damage] = this.reported;
    const heartbeat = own && own.at > (this.heartbeat?.at ?? '') ? own : this.heartbeat;
    this.attempt.onProgress({ ...progress, ...this.metered() }, heartbeat, damage);
  }

  private print({ offset, text }: OutputChunk): void {
    const { printed } = this;
    this.attempt.onOutput({ offset: offset + printed.shift, text });
    printed.end = offset + text.length;
    printed.midLine = !text.endsWith('\n');
  }

  private note(line: string): void {
    const { printed } = this;
    const text = `${printed.midLine ? '\n' : ''}[midwatch] ${storable(this.surroundings.mask(line))}\n`;
    this.attempt.onOutput({ offset: printed.end + printed.shift, text });
    printed.shift += text.length;
    printed.midLine = false;
  }
}

function lentBy({ baseUrls, key }: MeterSession, providers: Provider[]): Record<string, string> {
  return Object.fromEntries(
    providers.flatMap((provider) => [
      [PROVIDER_VARIABLES[provider].baseUrl, baseUrls[provider] as string],
      [PROVIDER_VARIABLES[provider].key, key],
    ]),
  );
}
