import { AGENT_LIMITS, cut, type Guardrails, type Step } from '#libs/contracts';
import { Failure } from './failure';
import type { Models } from './models/call-model';
import type { Message, Prompt, Reply, ToolResult, ToolSpec } from './models/model';
import { repairPrompt } from './prompts';
import type { Toolbox } from './tools/toolbox';

const CHARS_PER_TOKEN = 4;
/** The provider did answer, so `retries:` does not take the failure for a transient one. */
const ANSWERED = { http_status: 200 };

interface Conversation {
  system: string;
  first: string;
  guardrails: Guardrails;
  models: Models;
  toolbox: Toolbox;
  signal: AbortSignal;
  record(step: Step): void;
}

/** Calls the model and its tools in turn, and gives its final text. It throws a `Failure`, or when the signal aborts. */
export async function converse(conversation: Conversation): Promise<string> {
  const { system, first, guardrails, models, toolbox, signal } = conversation;
  const { max_iterations, max_tokens } = guardrails;
  const messages: Message[] = [{ role: 'user', text: first }];
  conversation.record({ kind: 'system', text: system });
  conversation.record({ kind: 'user', text: first });
  let [tokens, repairing, paused] = [0, false, ''];

  for (let iteration = 1; ; iteration++) {
    signal.throwIfAborted();
    const outputTokens = Math.min(AGENT_LIMITS.outputTokensPerCall, max_tokens - tokens);
    const prompt = { system, messages, tools: toolbox.specs, outputTokens };
    const reply = await models.call(prompt);
    const { input, output } = reply.usage ?? estimate(prompt, reply);
    const { model, stopReason: stop_reason } = reply;
    const text = reply.text || (reply.refusal ?? '');
    conversation.record({ kind: 'assistant', text, model, input_tokens: input, output_tokens: output, stop_reason });
    for (const { id, name, json } of reply.calls.slice(0, AGENT_LIMITS.toolCallsPerReply))
      conversation.record({ kind: 'tool_call', text: json, tool: name, call_id: id });
    messages.push({ role: 'assistant', reply });

    tokens += input + output;
    if (tokens > max_tokens) throw guardrail('max_tokens', max_tokens, `it used ${tokens} tokens`);
    if (reply.stop === 'overflow')
      throw new Failure('model', `The conversation no longer fits the context window of ${model}.`, ANSWERED);
    const fault = faultIn(reply, toolbox);
    if (fault && repairing)
      throw new Failure(
        'model',
        `${model} gave an unusable reply again after a repair prompt: ${fault.why}.`,
        ANSWERED,
      );
    if (!fault && reply.stop === 'done' && reply.calls.length === 0) return paused + reply.text;
    // No tool runs whose result the model could never see.
    if (tokens === max_tokens) throw guardrail('max_tokens', max_tokens, 'it had no token left');
    if (iteration >= max_iterations) throw guardrail('max_iterations', max_iterations, 'it needed another model call');

    repairing = fault !== undefined;
    paused = reply.stop === 'paused' && reply.calls.length === 0 ? paused + reply.text : '';
    if (fault) {
      const repair = repairPrompt(fault.why, fault.tools ?? toolbox.specs);
      conversation.record({ kind: 'repair', text: repair });
      const results = reply.calls.map(({ id }) => ({ id, text: 'This call was not made.', isError: true }));
      messages.push({ role: 'user', results, text: repair });
    } else if (reply.calls.length > 0) {
      messages.push({ role: 'user', results: await runTools(reply, conversation) });
    }
  }
}

async function runTools({ calls }: Reply, conversation: Conversation): Promise<ToolResult[]> {
  const results = [];
  for (const call of calls) {
    conversation.signal.throwIfAborted();
    const result = await conversation.toolbox.call(call);
    const { text, isError: is_error } = result;
    conversation.record({ kind: 'tool_result', text, tool: call.name, call_id: call.id, is_error });
    results.push(result);
  }
  return results;
}

/** Why a reply cannot be used, with the tools whose schemas would mend it if those are not all of them. */
function faultIn(
  { stop, stopReason, refusal, calls }: Reply,
  toolbox: Toolbox,
): { why: string; tools?: ToolSpec[] } | undefined {
  if (stop === 'refused') return { why: `it was a refusal (${cut(refusal ?? stopReason, 300)})` };
  if (stop === 'cut') return { why: 'it was cut off at the output limit, so it must be shorter' };
  if (stop === 'invalid' || stop === 'unknown') return { why: `it stopped with the reason ${cut(stopReason, 100)}` };
  if (stop === 'tools' && calls.length === 0) return { why: 'it stopped for a tool call, and held none' };
  if (calls.length > AGENT_LIMITS.toolCallsPerReply)
    return { why: `it held more than ${AGENT_LIMITS.toolCallsPerReply} tool calls` };
  return calls.map((call) => toolbox.faultIn(call)).find(Boolean);
}

/** For a compatible server that reports no usage. */
function estimate(prompt: Prompt, reply: Reply): NonNullable<Reply['usage']> {
  const tokensIn = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);
  return { input: tokensIn(prompt), output: tokensIn([reply.text, reply.calls]) };
}

function guardrail(name: keyof Guardrails, limit: number, why: string): Failure {
  const fix = `Read its transcript, and raise guardrails.${name} if the work needs more.`;
  return new Failure('unknown', `Stopped by the guardrail ${name} (${limit}): ${why}. ${fix}`);
}
