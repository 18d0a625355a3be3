// A conversation in no provider's words, so that a fallback model of the other provider can carry it on.
import type { ReplyWatch } from './reply-watch';

export interface ToolSpec {
  name: string;
  description: string;
  schema: { type: 'object'; [keyword: string]: unknown };
}

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which may not be JSON. */
  json: string;
}

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

export interface Reply {
  /** `<provider>/<model>`. */
  model: string;
  text: string;
  calls: ToolCall[];
  stop: 'done' | 'tools' | 'paused' | 'cut' | 'refused' | 'invalid' | 'overflow' | 'unknown';
  /** In the provider's own words. */
  stopReason: string;
  refusal?: string;
  /** Absent if the server reports none. */
  usage?: { input: number; output: number };
  /** Signed thinking, which the model that wrote it must get back unchanged. */
  thinking?: object[];
}

export type Message = { role: 'user'; text?: string; results?: ToolResult[] } | { role: 'assistant'; reply: Reply };

export interface Prompt {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  outputTokens: number;
}

export interface Endpoint {
  /** `<provider>/<model>`. */
  model: string;
  baseUrl: string;
  key: string;
  /** The name by which the owner knows the provider's key. */
  credential: string;
}

/** One streamed call. It throws what its SDK throws, and for a stream that ends early. */
export type Complete = (endpoint: Endpoint, prompt: Prompt, watch: ReplyWatch) => Promise<Reply>;

export const modelIdOf = (model: string): string => model.slice(model.indexOf('/') + 1);

/** A call's arguments, or undefined if they are not a JSON object. */
export function argumentsOf({ json }: ToolCall): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    return typeof value === 'object' && value && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

/** Providers refuse a history that holds a name or an id outside this alphabet. */
export const safeName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
