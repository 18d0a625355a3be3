import type { IncomingHttpHeaders } from 'node:http';

/** `input` leaves out what was read from a cache or written to one. */
interface BilledTokens {
  input: number;
  cache_read: number;
  cache_write: number;
  output: number;
}

/** What a provider does with one call. */
export interface Turn {
  text?: string;
  /** An `input` that is a string is sent as it stands, so it may be invalid JSON. */
  tools?: { name: string; input: unknown }[];
  refusal?: string;
  /** In the provider's own words. Default: what fits the rest. */
  stop?: string;
  /** Default: a token for every four bytes. Output past the request's limit is cut there, and the reply says so. */
  usage?: Partial<BilledTokens>;
  /** A rejection, which bills nothing. */
  error?: { status: number; type?: string; code?: string; message?: string; headers?: Record<string, string> };
  /** It bills, and before the usage is sent: cuts the connection, ends in silence, sends an error, or stalls. */
  broken?: 'drop' | 'end' | 'error' | 'hang';
  /** A plain reply waits for this. A stream sends its content first, and waits before its end. */
  until?: Promise<unknown>;
}

export type RequestBody = Record<string, unknown>;

export interface ProviderCall {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: RequestBody;
  /** 0 until it is answered. */
  status: number;
  billed?: BilledTokens;
}

/** A list is played in order, and its last turn repeats. `count` is 1 for the first paid call. */
export type Script = Turn | Turn[] | ((call: ProviderCall, count: number) => Turn | Promise<Turn>);

/** A turn, as one request gets it. */
export interface Played extends Turn {
  tokens: BilledTokens;
  /** It reached the output limit. */
  cut: boolean;
  calls: { id: string; name: string; json: string }[];
}

export type StreamEvent = { event?: string; data: object | string };

/** One paid route of a provider. */
export interface Dialect {
  /** What the provider would find wrong with this request. */
  fault(body: RequestBody, headers: IncomingHttpHeaders): string | undefined;
  outputLimit(body: RequestBody): number;
  plain(turn: Played, body: RequestBody): object;
  /** `tail` has the usage. `error` stands for it in a stream that fails. */
  stream?(turn: Played, body: RequestBody): { head: StreamEvent[]; tail: StreamEvent[]; error: StreamEvent };
}

export const listOf = (value: unknown): RequestBody[] => (Array.isArray(value) ? (value as RequestBody[]) : []);

export const isCount = (value: unknown, least = 1): boolean => Number.isInteger(value) && (value as number) >= least;

/** Clients must join deltas, so all content comes in two. */
export const halves = (text: string): string[] => {
  const characters = [...text];
  return [characters.slice(0, characters.length / 2).join(''), characters.slice(characters.length / 2).join('')];
};

export function badToolName(names: unknown[]): string | undefined {
  const bad = names.find((name, index) => !/^[\w-]{1,64}$/.test(String(name)) || names.indexOf(name) !== index);
  return bad === undefined ? undefined : `tools: the name ${JSON.stringify(bad)} is invalid or repeated`;
}
