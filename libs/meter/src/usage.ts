import type { CallTokens } from '#libs/contracts';
import { countIn, objectIn, type Json } from './json';

export interface Usage {
  tokens: CallTokens;
  /** The part of `cache_write` that is kept for an hour. */
  writtenForAnHour: number;
  searches: number;
}

/** Anthropic's cache counts come on top of its input. */
export function anthropicUsage(usage: Json): Usage | undefined {
  const [input, output] = [countIn(usage.input_tokens), countIn(usage.output_tokens)];
  if (input === undefined || output === undefined) return undefined;
  const cache_read = countIn(usage.cache_read_input_tokens) ?? 0;
  const cache_write = countIn(usage.cache_creation_input_tokens) ?? 0;
  return {
    tokens: { input, cache_read, cache_write, output },
    writtenForAnHour: Math.min(countIn(objectIn(usage.cache_creation).ephemeral_1h_input_tokens) ?? 0, cache_write),
    searches: countIn(objectIn(usage.server_tool_use).web_search_requests) ?? 0,
  };
}

/** OpenAI's cache counts are parts of its input. */
export function openAiUsage(total: unknown, details: unknown, written: unknown): Usage | undefined {
  const [all, output] = [countIn(total), countIn(written)];
  if (all === undefined || output === undefined) return undefined;
  const cache_read = Math.min(countIn(objectIn(details).cached_tokens) ?? 0, all);
  const cache_write = Math.min(countIn(objectIn(details).cache_write_tokens) ?? 0, all - cache_read);
  const tokens = { input: all - cache_read - cache_write, cache_read, cache_write, output };
  return { tokens, writtenForAnHour: 0, searches: 0 };
}
