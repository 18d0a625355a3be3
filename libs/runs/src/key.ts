import { createHash } from 'node:crypto';
import { NO_IDS, type Fact, type StreamKind } from '#libs/contracts';

const TERM = /^(input_revision|prompt_version|slot|input(\.[\w-]+)+)$/;
const MOST_TERMS = 20;

/** Whether an idempotency key is taken. Its id is the runner's name and the key. */
interface KeyState {
  /** The run whose attempt is under way with it. */
  holder: string | null;
  succeeded_in: string | null;
}

interface KeyFacts {
  input_revision: string;
  prompt_version: string;
  slot: string | null;
  input: unknown;
}

function idsOf(event: Fact): readonly string[] {
  if (event.type !== 'run.started' && event.type !== 'run.requeued' && event.type !== 'runner.completed') return NO_IDS;
  return event.data.key === undefined ? NO_IDS : [`${event.subject}/${event.data.key}`];
}

function evolve(state: KeyState, event: Fact): KeyState {
  if (event.type === 'run.started') return { ...state, holder: event.data.run_id };
  const succeeded = event.type === 'runner.completed' && event.data.status === 'succeeded';
  return { holder: null, succeeded_in: succeeded ? event.data.run_id : state.succeeded_in };
}

export const keyStream: StreamKind<KeyState> = {
  name: 'key',
  initial: { holder: null, succeeded_in: null },
  idsOf,
  evolve,
};

/** The terms of `sha256(a + b)`. */
export function parseKeyExpression(text: string): string[] {
  const inner = /^sha256\s*\(([^()]*)\)$/i.exec(text.trim())?.[1];
  if (inner === undefined) throw new Error('It must have the form sha256(a + b).');
  const terms = inner.split('+').map((term) => term.trim());
  const unknown = terms.find((term) => !TERM.test(term));
  if (unknown !== undefined) {
    throw new Error(`"${unknown.slice(0, 40)}" is none of input_revision, prompt_version, slot and input.<field>.`);
  }
  if (terms.length > MOST_TERMS) throw new Error(`It may join at most ${MOST_TERMS} terms.`);
  return terms;
}

/** The key, or the term that the input lacks: runs that all lacked it would otherwise pass for the same work. */
export function keyFor(expression: string, facts: KeyFacts): { key: string } | { missing: string } {
  const values: unknown[] = [];
  for (const term of parseKeyExpression(expression)) {
    // Without a slot, the occasion is the input, or else the trigger.
    const value =
      term === 'slot' ? (facts.slot ?? facts.input_revision) : term.split('.').reduce<unknown>(fieldOf, facts);
    if (value === undefined) return { missing: term };
    values.push(value);
  }
  return { key: hashOf(values) };
}

function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, name)
    ? (value as Record<string, unknown>)[name]
    : undefined;
}

/** The same for equal JSON values, in whatever order their keys were written. */
export function hashOf(value: unknown): string {
  const sorted = (_: string, inner: unknown): unknown =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('hex');
}
