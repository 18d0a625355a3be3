import { jsonOrUndefined } from '../cli';
import {
  badToolName,
  halves,
  isCount,
  listOf,
  type Dialect,
  type Played,
  type RequestBody,
  type StreamEvent,
} from './script';

const VERSIONS = ['2023-06-01', '2026-10-21'];
const SAMPLING = ['temperature', 'top_p', 'top_k'];

function unanswered(messages: RequestBody[]): string | undefined {
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== 'user' && role !== 'assistant') return `messages.${index}.role: must be user or assistant`;
    if (!(content as string | unknown[] | undefined)?.length) return `messages.${index}.content: must not be empty`;
    const results = listOf(messages[index + 1]?.content).map(({ tool_use_id }) => tool_use_id);
    if (listOf(content).some(({ type, id }) => type === 'tool_use' && !results.includes(id)))
      return `messages.${index}: each tool_use needs a tool_result in the next message`;
  }
  return undefined;
}

function message({ text, refusal, calls, tokens, stop, cut }: Played, { model }: RequestBody): RequestBody {
  const usual = calls.length > 0 ? 'tool_use' : 'end_turn';
  return {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: jsonOrUndefined(json) ?? json })),
    ],
    stop_reason: stop ?? (refusal ? 'refusal' : cut ? 'max_tokens' : usual),
    stop_details: refusal ? { type: 'refusal', explanation: refusal } : null,
    stop_sequence: null,
    usage: {
      input_tokens: tokens.input,
      cache_read_input_tokens: tokens.cache_read || null,
      cache_creation_input_tokens: tokens.cache_write || null,
      output_tokens: tokens.output,
    },
  };
}

const named = (type: string, data: object = {}): StreamEvent => ({ event: type, data: { type, ...data } });

function block(index: number, content_block: object, deltas: object[]): StreamEvent[] {
  return [
    named('content_block_start', { index, content_block }),
    ...deltas.map((delta) => named('content_block_delta', { index, delta })),
    named('content_block_stop', { index }),
  ];
}

/** Anthropic's Messages. */
export const MESSAGES: Dialect = {
  fault(body, { 'anthropic-version': version }) {
    const { max_tokens, messages, tools, thinking } = body;
    const budget = (thinking as RequestBody | undefined)?.budget_tokens;
    if (!VERSIONS.includes(String(version))) return 'anthropic-version: header is required';
    if (!isCount(max_tokens)) return 'max_tokens: a positive integer is required';
    if (budget !== undefined && !(isCount(budget, 1024) && (budget as number) < (max_tokens as number)))
      return 'thinking.budget_tokens: must be at least 1024, and less than max_tokens';
    if (version === '2026-10-21' && SAMPLING.some((key) => key in body)) return `${SAMPLING.join(', ')}: not permitted`;
    if (listOf(messages).length === 0) return 'messages: at least one is required';
    return unanswered(listOf(messages)) ?? badToolName(listOf(tools).map(({ name }) => name));
  },
  outputLimit: ({ max_tokens }) => max_tokens as number,
  plain: message,
  stream(turn, body) {
    const { stop_reason, stop_details, usage, ...whole } = message(turn, body);
    const start = { ...whole, content: [], stop_reason: null, usage: { ...(usage as object), output_tokens: 1 } };
    const texts = turn.text ? [halves(turn.text).map((text) => ({ type: 'text_delta', text }))] : [];
    return {
      head: [
        named('message_start', { message: start }),
        named('ping'),
        ...texts.flatMap((deltas) => block(0, { type: 'text', text: '' }, deltas)),
        ...turn.calls.flatMap(({ id, name, json }, index) =>
          block(
            texts.length + index,
            { type: 'tool_use', id, name, input: {} },
            halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
          ),
        ),
      ],
      tail: [
        named('message_delta', {
          delta: { stop_reason, stop_details, stop_sequence: null },
          usage: { input_tokens: null, cache_read_input_tokens: null, output_tokens: turn.tokens.output },
        }),
        named('message_stop'),
      ],
      error: named('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
    };
  },
};
