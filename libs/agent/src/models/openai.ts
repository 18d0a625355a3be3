import OpenAI from 'openai';
import { argumentsOf, modelIdOf, safeName, type Complete, type Message, type Reply, type ToolCall } from './model';

const STOPS: Partial<Record<string, Reply['stop']>> = {
  stop: 'done',
  tool_calls: 'tools',
  length: 'cut',
  content_filter: 'refused',
  // The form before `tool_calls`, which was not offered.
  function_call: 'invalid',
};

/** Chat Completions, which is the route that compatible servers have. */
export const complete: Complete = async ({ model, baseUrl, key }, prompt, watch) => {
  const client = new OpenAI({ baseURL: baseUrl, apiKey: key, fetch: watch.fetch, maxRetries: 0, logLevel: 'off' });
  const stream = await client.chat.completions.create(
    {
      model: modelIdOf(model),
      max_completion_tokens: prompt.outputTokens,
      messages: [{ role: 'system', content: prompt.system }, ...prompt.messages.flatMap(paramsOf)],
      tools: prompt.tools.map(({ name, description, schema }) => ({
        type: 'function',
        function: { name, description, parameters: schema },
      })),
      stream: true,
      stream_options: { include_usage: true },
    },
    { signal: watch.signal },
  );

  const calls = new Map<number, ToolCall>();
  let [text, refusal, stopReason] = ['', '', ''];
  let usage: Reply['usage'];
  for await (const chunk of stream) {
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    watch.heard();
    if (chunk.usage) usage = { input: chunk.usage.prompt_tokens ?? 0, output: chunk.usage.completion_tokens ?? 0 };
    text += delta?.content ?? '';
    refusal += delta?.refusal ?? '';
    stopReason = finish_reason ?? stopReason;
    for (const { index, id, function: part } of delta?.tool_calls ?? []) {
      const call = calls.get(index) ?? { id: id ?? `call_${prompt.messages.length}_${index}`, name: '', json: '' };
      calls.set(index, { ...call, name: part?.name || call.name, json: call.json + (part?.arguments ?? '') });
    }
  }
  if (!stopReason) throw new Error('its stream ended early');
  const stop = refusal ? 'refused' : (STOPS[stopReason] ?? 'unknown');
  return { model, text, calls: [...calls.values()], stop, stopReason, refusal: refusal || undefined, usage };
};

function paramsOf(message: Message): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === 'user') {
    const results = (message.results ?? []).map(({ id, text, isError }) => ({
      role: 'tool' as const,
      tool_call_id: id,
      content: isError ? `Error: ${text}` : text,
    }));
    return message.text ? [...results, { role: 'user', content: message.text }] : results;
  }
  const { text, refusal, calls } = message.reply;
  const tool_calls = calls.map((call) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: safeName(call.name), arguments: JSON.stringify(argumentsOf(call) ?? {}) },
  }));
  const content = text || refusal || null;
  if (calls.length > 0) return [{ role: 'assistant', content, tool_calls }];
  return content ? [{ role: 'assistant', content }] : [];
}
