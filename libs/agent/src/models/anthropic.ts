import Anthropic from '@anthropic-ai/sdk';
import { argumentsOf, modelIdOf, safeName, type Complete, type Message, type Reply, type ToolCall } from './model';

const STOPS: Partial<Record<string, Reply['stop']>> = {
  end_turn: 'done',
  stop_sequence: 'done',
  tool_use: 'tools',
  pause_turn: 'paused',
  max_tokens: 'cut',
  refusal: 'refused',
  schema_enforcement_failed: 'invalid',
  model_context_window_exceeded: 'overflow',
};

/** It reads the raw events, as the SDK's own accumulator would mend a call's broken JSON without saying so. */
export const complete: Complete = async ({ model, baseUrl, key }, prompt, watch) => {
  const client = new Anthropic({ baseURL: baseUrl, apiKey: key, fetch: watch.fetch, maxRetries: 0, logLevel: 'off' });
  const stream = await client.messages.create(
    {
      model: modelIdOf(model),
      max_tokens: prompt.outputTokens,
      system: prompt.system,
      messages: prompt.messages.flatMap((message) => paramsOf(message, model)),
      tools: prompt.tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
      stream: true,
    },
    { signal: watch.signal },
  );

  const reply: Reply = { model, text: '', calls: [], stop: 'unknown', stopReason: 'none', thinking: [] };
  const calls = new Map<number, ToolCall>();
  const blocks = new Map<number, Anthropic.ContentBlock>();
  const counts: Partial<Record<string, number>> = {};
  const count = (usage: object = {}): void => {
    for (const [name, value] of Object.entries(usage)) if (typeof value === 'number') counts[name] = value;
  };
  let ended = false;
  for await (const event of stream) {
    watch.heard();
    if (event.type === 'message_start') count(event.message.usage);
    if (event.type === 'content_block_start') {
      const block = event.content_block;
      blocks.set(event.index, block);
      if (block.type === 'text') reply.text += block.text;
      if (block.type === 'tool_use') calls.set(event.index, { id: block.id, name: block.name, json: '' });
      if (block.type === 'thinking' || block.type === 'redacted_thinking') reply.thinking?.push(block);
    }
    if (event.type === 'content_block_delta') {
      const { delta } = event;
      const [block, call] = [blocks.get(event.index), calls.get(event.index)];
      if (delta.type === 'text_delta') reply.text += delta.text;
      if (delta.type === 'input_json_delta' && call) call.json += delta.partial_json;
      if (delta.type === 'thinking_delta' && block?.type === 'thinking') block.thinking += delta.thinking;
      if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    }
    if (event.type === 'content_block_stop') {
      const [block, call] = [blocks.get(event.index), calls.get(event.index)];
      if (call && block?.type === 'tool_use') call.json ||= JSON.stringify(block.input ?? {});
    }
    if (event.type === 'message_delta') {
      count(event.usage);
      reply.stopReason = event.delta.stop_reason ?? reply.stopReason;
      reply.refusal = event.delta.stop_details?.explanation ?? undefined;
    }
    ended ||= event.type === 'message_stop';
  }
  if (!ended) throw new Error('its stream ended early');
  const { input_tokens = 0, cache_read_input_tokens = 0, cache_creation_input_tokens = 0, output_tokens } = counts;
  const input = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
  const usage = output_tokens === undefined ? undefined : { input, output: output_tokens };
  return { ...reply, calls: [...calls.values()], stop: STOPS[reply.stopReason] ?? 'unknown', usage };
};

function paramsOf(message: Message, model: string): Anthropic.MessageParam[] {
  const content: Anthropic.ContentBlockParam[] = [];
  if (message.role === 'user') {
    for (const { id, text, isError } of message.results ?? [])
      content.push({ type: 'tool_result', tool_use_id: safeName(id), content: text, is_error: isError });
    if (message.text) content.push({ type: 'text', text: message.text });
  } else {
    const { reply } = message;
    if (reply.model === model) content.push(...((reply.thinking ?? []) as Anthropic.ContentBlockParam[]));
    // A last message of the assistant's, as after a pause, may not end in white space.
    if (reply.text.trim()) content.push({ type: 'text', text: reply.text.trimEnd() });
    for (const call of reply.calls)
      content.push({
        type: 'tool_use',
        id: safeName(call.id),
        name: safeName(call.name),
        input: argumentsOf(call) ?? {},
      });
  }
  return content.length > 0 ? [{ role: message.role, content }] : [];
}
