import type { Provider } from '#libs/contracts';
import { countIn, isJson, objectIn, type Json } from './json';
import { anthropicUsage, openAiUsage, type Usage } from './usage';

/** What a reply has said so far. */
export interface Reading {
  id?: unknown;
  usage: Json;
  /** No more usage will come. Until then, a count is only a part of the bill. */
  final: boolean;
}

/** How one paid route limits its output and tells its usage. */
export interface PaidRoute {
  /** The keys that limit its output. The first is the one that is added to a request with none. */
  limitKeys: string[];
  choices?(body: Json): number;
  /** Its streams tell their usage only when asked. */
  mustAskForUsage?: true;
  usageIn(usage: Json): Usage | undefined;
  /** Only an event whose text matches is parsed. */
  telling?: RegExp;
  follow?(reading: Reading, event: Json): Reading;
}

const MESSAGES: PaidRoute = {
  limitKeys: ['max_tokens'],
  usageIn: anthropicUsage,
  telling: /"message_(start|delta|stop)"/,
  follow(reading, { type, message, delta, usage }) {
    if (type === 'message_start') return { usage: objectIn(objectIn(message).usage), final: false };
    if (type === 'message_stop') return { ...reading, final: true };
    if (type !== 'message_delta') return reading;
    // Its counts are totals so far, and a null leaves the earlier one standing.
    const counts = Object.entries(objectIn(usage)).filter(([, count]) => count !== null);
    const final = counts.length > 0 && Boolean(objectIn(delta).stop_reason);
    return { usage: { ...reading.usage, ...Object.fromEntries(counts) }, final };
  },
};

const CHAT: PaidRoute = {
  limitKeys: ['max_completion_tokens', 'max_tokens'],
  choices: ({ n }) => countIn(n) || 1,
  mustAskForUsage: true,
  usageIn: (usage) => openAiUsage(usage.prompt_tokens, usage.prompt_tokens_details, usage.completion_tokens),
  telling: /"usage"\s*:\s*\{/,
  // Some compatible servers put a running count in every chunk, and then `[DONE]` makes it final.
  follow: (reading, { usage, choices }) =>
    isJson(usage) ? { usage, final: !Array.isArray(choices) || choices.length === 0 } : reading,
};

const RESPONSES: PaidRoute = {
  limitKeys: ['max_output_tokens'],
  usageIn: (usage) => openAiUsage(usage.input_tokens, usage.input_tokens_details, usage.output_tokens),
  telling: /"response\.(completed|incomplete|failed)"/,
  follow: (reading, { response }) =>
    isJson(response) ? { id: response.id, usage: objectIn(response.usage), final: true } : reading,
};

const EMBEDDINGS: PaidRoute = {
  limitKeys: [],
  usageIn: (usage) => openAiUsage(usage.prompt_tokens, undefined, 0),
};

export const PAID_ROUTES: Record<Provider, Record<string, PaidRoute>> = {
  anthropic: { 'POST /v1/messages': MESSAGES },
  openai: { 'POST /v1/chat/completions': CHAT, 'POST /v1/responses': RESPONSES, 'POST /v1/embeddings': EMBEDDINGS },
};

export const FREE_ROUTES: Record<Provider, RegExp> = {
  anthropic: /^(GET \/v1\/models(\/[^/]+)?|POST \/v1\/messages\/count_tokens)$/,
  openai:
    /^(GET \/v1\/(models(\/.+)?|responses\/[\w-]+(\/input_items)?)|POST \/v1\/(moderations|responses\/(input_tokens|[\w-]+\/cancel)))$/,
};
