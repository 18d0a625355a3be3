import { cut, type ProbeAttempt } from '#libs/contracts';
import type { Credentials } from './credentials';
import type { Network } from './network';

const SHOWN_CHARS = 80;

/** Where a prober stands, and what it may use there. */
export interface Vantage {
  network: Network;
  allowPrivate: boolean;
  credentials: Credentials;
}

type Timing = 'dns_ms' | 'connect_ms' | 'tls_ms' | 'first_byte_ms';
export type Observations = Pick<ProbeAttempt, Timing | 'status' | 'cert_days'>;

/** One try of one check: what it has seen, what it waits for, and what must be closed at its end. */
export class Trial {
  readonly observed: Observations = {};
  /** Completes "timed out while …". */
  doing = 'starting';
  /** It sent a credential, so any text from the target may be an echo of that. */
  confidential = false;
  /** While it is set, it stands in for the reason of any failure. */
  vagueReason: string | undefined;
  private readonly began = performance.now();
  private stepBegan = this.began;
  private closers: (() => void)[] | undefined = [];

  constructor(
    readonly vantage: Vantage,
    readonly timeoutMs: number,
  ) {}

  get elapsedMs(): number {
    return performance.now() - this.began;
  }

  /** Throws once the deadline has passed, so that a slow answer leads to no further step. */
  begin(doing: string): void {
    if (!this.closers) throw new Error('the check is over');
    this.doing = doing;
    this.stepBegan = performance.now();
  }

  /** Adds the time since `begin`. A timing is the sum over all redirects. */
  record(timing: Timing): void {
    this.observed[timing] = (this.observed[timing] ?? 0) + Math.round(performance.now() - this.stepBegan);
  }

  /** A value from the target, as an error may show it. */
  shown(value: unknown): string {
    if (value === undefined) return 'nothing';
    const isText = typeof value === 'string' || (typeof value === 'object' && value !== null);
    return this.confidential && isText ? 'other text (withheld, as a credential was sent)' : quoted(value);
  }

  atEnd(close: () => void): void {
    if (this.closers) this.closers.push(close);
    else close();
  }

  end(): void {
    const closers = this.closers ?? [];
    this.closers = undefined;
    // Newest first, and outside any socket's callback: Node crashes if a socket goes under a TLS socket in mid-read.
    setImmediate(() => closers.reverse().forEach((close) => close()));
  }
}

export function quoted(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(cut(value, SHOWN_CHARS)) : cut(JSON.stringify(value), SHOWN_CHARS);
}

export function unmet(expected: string, seen: string | number): Error {
  return new Error(`expected ${expected}, saw ${seen}`);
}
