import { badToolName, halves, isCount, listOf, type Dialect, type Played, type RequestBody } from './script';

function unanswered(messages: RequestBody[]): string | undefined {
  const answered = messages.map(({ tool_call_id }) => tool_call_id);
  const open = messages.flatMap(({ tool_calls }) => listOf(tool_calls)).some(({ id }) => !answered.includes(id));
  return open ? "A message with 'tool_calls' must be followed by a tool message for each 'tool_call_id'." : undefined;
}

function usageOf({ tokens: { input, cache_read, cache_write, output } }: Played): object {
  const prompt_tokens = input + cache_read + cache_write;
  return {
    prompt_tokens,
    completion_tokens: output,
    total_tokens: prompt_tokens + output,
    prompt_tokens_details: { cached_tokens: cache_read, cache_write_tokens: cache_write },
    completion_tokens_details: { reasoning_tokens: Math.floor(output / 2) },
  };
}

const finishOf = ({ stop, cut, calls }: Played): string =>
  stop ?? (cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop');

const choices = ({ n }: RequestBody): number[] => Array.from({ length: Number(n ?? 1) }, (_, index) => index);

/** OpenAI's Chat Completions. */
export const CHAT: Dialect = {
  fault({ model, messages, tools, stream, stream_options, max_tokens, max_completion_tokens, n }) {
    if (listOf(messages).length === 0) return "Missing required parameter: 'messages'.";
    if (stream_options && !stream) return "'stream_options' is only allowed when 'stream' is enabled.";
    if (max_tokens && (max_completion_tokens || /^o\d/.test(String(model))))
      return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    if (![max_tokens, max_completion_tokens, n].every((count) => isCount(count ?? 1)))
      return "The output limit and 'n' must be positive integers.";
    const names = listOf(tools).map((tool) => (tool.function as RequestBody | undefined)?.name ?? '');
    return unanswered(listOf(messages)) ?? badToolName(names);
  },
  outputLimit: (body) => Number(body.max_completion_tokens ?? body.max_tokens ?? Infinity) * choices(body).length,
  plain(turn, body) {
    const calls = turn.calls.map(({ id, name, json }) => ({
      id,
      type: 'function',
      function: { name, arguments: json },
    }));
    const message = {
      role: 'assistant',
      content: turn.text ?? null,
      refusal: turn.refusal ?? null,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    return {
      id: 'chatcmpl-1',
      object: 'chat.completion',
      created: 1,
      model: body.model,
      choices: choices(body).map((index) => ({ index, message, logprobs: null, finish_reason: finishOf(turn) })),
      usage: usageOf(turn),
    };
  },
  stream(turn, body) {
    const counts = (body.stream_options as RequestBody | undefined)?.include_usage === true;
    const common = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: body.model };
    const chunks = (delta: object, finish_reason: string | null = null): { data: object }[] =>
      choices(body).map((index) => ({
        data: { ...common, choices: [{ index, delta, finish_reason }], ...(counts && { usage: null }) },
      }));
    const deltas = [
      { role: 'assistant' },
      ...(turn.text ? halves(turn.text).map((content) => ({ content })) : []),
      ...(turn.refusal ? [{ refusal: turn.refusal }] : []),
      ...turn.calls.flatMap(({ id, name, json }, index) => [
        { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
        ...halves(json).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ];
    return {
      head: deltas.flatMap((delta) => chunks(delta)),
      tail: [
        ...chunks({}, finishOf(turn)),
        ...(counts ? [{ data: { ...common, choices: [], usage: usageOf(turn) } }] : []),
        { data: '[DONE]' },
      ],
      error: {
        data: { error: { message: 'The server had an error.', type: 'server_error', code: null, param: null } },
      },
    };
  },
};

export const EMBEDDINGS: Dialect = {
  fault: ({ input }) => (input ? undefined : "Missing required parameter: 'input'."),
  outputLimit: () => 0,
  plain({ tokens }, { model, input, encoding_format }) {
    const vector = [0.25, -0.5];
    const embedding =
      encoding_format === 'base64' ? Buffer.from(new Float32Array(vector).buffer).toString('base64') : vector;
    return {
      object: 'list',
      model,
      data: [input].flat().map((_, index) => ({ object: 'embedding', index, embedding })),
      usage: { prompt_tokens: tokens.input, total_tokens: tokens.input },
    };
  },
};
