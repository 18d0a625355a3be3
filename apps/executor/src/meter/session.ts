import type { Surroundings } from '#libs/checks';
import type { Provider } from '#libs/contracts';
import type { MeteredUsage } from '#libs/meter';

export type { MeteredUsage };

export interface MeterRequest {
  /** For each provider: the server to forward to, if not its own. */
  providers: Partial<Record<Provider, { baseUrl?: string }>>;
  surroundings: Surroundings;
  /** Called as each call starts and as it is settled, with the totals so far. */
  onCall(note: string, usage: MeteredUsage): void;
  /** Adds a line to the run's output. */
  warn(line: string): void;
}

/** One attempt's way to its providers. Every call through it is reserved and settled. */
export interface MeterSession {
  /** As each provider's SDK takes it. */
  baseUrls: Partial<Record<Provider, string>>;
  /** Good for this attempt only. */
  key: string;
  /** The real keys, which the attempt's own code must not get. */
  realKeys: string[];
  /** Ends the key, and resolves once every call is settled. */
  close(): Promise<MeteredUsage>;
}
