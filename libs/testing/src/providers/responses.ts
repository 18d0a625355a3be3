import { badToolName, halves, isCount, listOf, type Dialect, type Played, type RequestBody } from './script';

function itemsOf({ text, refusal, calls }: Played): RequestBody[] {
  const content = [
    ...(text ? [{ type: 'output_text', text, annotations: [] }] : []),
    ...(refusal ? [{ type: 'refusal', refusal }] : []),
  ];
  return [
    ...(content.length > 0 ? [{ type: 'message', id: 'msg_1', role: 'assistant', content }] : []),
    ...calls.map(({ id, name, json }) => ({ type: 'function_call', id, call_id: id, name, arguments: json })),
  ].map((item) => ({ ...item, status: 'completed' }));
}

function response(turn: Played, { model }: RequestBody): RequestBody {
  const { input, cache_read, cache_write, output } = turn.tokens;
  const input_tokens = input + cache_read + cache_write;
  const reason = turn.stop ?? (turn.cut ? 'max_output_tokens' : undefined);
  return {
    id: 'resp_1',
    object: 'response',
    created_at: 1,
    model,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    error: null,
    output: itemsOf(turn),
    usage: {
      input_tokens,
      input_tokens_details: { cached_tokens: cache_read, cache_write_tokens: cache_write },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: Math.floor(output / 2) },
      total_tokens: input_tokens + output,
    },
  };
}

function eventsOf(item: RequestBody, output_index: number): RequestBody[] {
  const at = { output_index, item_id: item.id };
  const empty = item.type === 'message' ? { content: [] } : { arguments: '' };
  const deltas = (type: string, text: unknown, more = {}): RequestBody[] =>
    typeof text === 'string' ? halves(text).map((delta) => ({ type, ...at, ...more, delta })) : [];
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty, status: 'in_progress' } },
    ...listOf(item.content).flatMap((part, content_index) => [
      { type: 'response.content_part.added', ...at, content_index, part: { ...part, text: part.text && '' } },
      ...deltas('response.output_text.delta', part.text, { content_index }),
    ]),
    ...deltas('response.function_call_arguments.delta', item.arguments),
    { type: 'response.output_item.done', output_index, item },
  ];
}

/** OpenAI's Responses. */
export const RESPONSES: Dialect = {
  fault({ input, tools, max_output_tokens }) {
    if (!input) return "Missing required parameter: 'input'.";
    if (!isCount(max_output_tokens ?? 16, 16)) return "'max_output_tokens' must be an integer of at least 16.";
    return badToolName(listOf(tools).flatMap(({ type, name }) => (type === 'function' ? [name ?? ''] : [])));
  },
  outputLimit: ({ max_output_tokens }) => Number(max_output_tokens ?? Infinity),
  plain: response,
  stream(turn, body) {
    const whole = response(turn, body);
    const events = [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
      ...listOf(whole.output).flatMap(eventsOf),
      { type: `response.${String(whole.status)}`, response: whole },
    ].map((data, sequence_number) => ({ event: String(data.type), data: { ...data, sequence_number } }));
    const data = { type: 'error', code: 'server_error', message: 'The server had an error.', param: null };
    return { head: events.slice(0, -1), tail: events.slice(-1), error: { event: 'error', data } };
  },
};
