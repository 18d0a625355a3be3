import type { SkillOutcome } from '#libs/agent';
import { cut, LIMITS, storable, type AttemptResult, type Step } from '#libs/contracts';
import { retryDelay } from '#libs/runs';
import type { Claim, Ending } from '../claim';
import type { Context } from '../context';
import type { MeteredUsage } from '../meter/session';

const LINE_CHARS = 200;

export function endingOf(claim: Claim, context: Context, outcome: SkillOutcome, usage: MeteredUsage): Ending {
  const { failure, summary, outputs, toolsUsed: tools_used } = outcome;
  const totals = { produced: 0, tokens: usage.tokens, cost_usd: usage.cost_usd, summary, tools_used, exit_code: null };
  if (!failure) return { outputs, result: { ...totals, status: 'succeeded', failure_class: null, error: null } };
  // To the SDK this was a 402 like any other, but no credential is at fault.
  if (usage.refusal !== undefined)
    return { outputs, result: { ...totals, status: 'failed', failure_class: null, error: usage.refusal } };

  const { failureClass: failure_class, message: error, details } = failure;
  const result: AttemptResult = { ...totals, ...details, status: 'failed', failure_class, error };
  // While `retries:` has another attempt to give, a drain would do the work twice.
  const isDead = failure_class === 'model' && retryDelay(claim.run, claim.definition, result) === undefined;
  const reason = cut(storable(error), LIMITS.textChars);
  return { outputs, result, deadItems: isDead ? [{ item: itemOf(claim, context), reason }] : [] };
}

/** What a drain needs as its input to do this run's work: the input that it was given, else its whole context. */
function itemOf({ run }: Claim, context: Context): unknown {
  const fits = (item: unknown): boolean => Buffer.byteLength(JSON.stringify(item)) <= LIMITS.inputBytes;
  return run.input ?? [context, { ...context, input: null }].find(fits) ?? { trigger: context.trigger };
}

/** A step in one line, for the run's output and its heartbeat. Prompts have none. */
export function lineOf({ kind, text, model, input_tokens, output_tokens, tool, is_error }: Step): string | undefined {
  const start = cut(text.slice(0, 2 * LINE_CHARS).replace(/\s+/g, ' '), LINE_CHARS);
  if (kind === 'assistant') return `${model} (${input_tokens} tokens in, ${output_tokens} out) ${start}`.trim();
  if (kind === 'tool_call') return `${tool} ${start}`;
  if (kind === 'tool_result') return is_error ? `${tool} failed: ${start}` : `${tool} gave ${text.length} characters`;
  return kind === 'note' || kind === 'repair' ? start : undefined;
}
