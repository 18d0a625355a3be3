import type { MonitorDefinition, Overlap, RunnerDefinition } from '#libs/contracts';
import { parseSchedule, shortestGapMs, span } from '#libs/runs';

const OUTCOMES: Record<Overlap, string> = {
  skip: 'a slow run makes it skip slots',
  queue: 'slow runs can pile up',
  allow: 'runs can overlap',
  replace: 'the next slot can cancel a slow run',
};

/** What is valid in a checked runbook, but likely not meant. */
export function runbookWarnings(definition: RunnerDefinition, nowMs: number): string[] {
  return [
    ...timeLimitWarnings(definition, nowMs),
    ...budgetWarnings(definition),
    ...manualWarnings(definition),
    ...deadlineWarnings(definition),
  ];
}

/** The same for a checked monitor. */
export function windowWarnings({ monitor, window, timeout, retries }: MonitorDefinition): string[] {
  const needed = Math.round((retries + 1) * timeout * 1000) / 1000;
  if (window > needed) return [];
  return [
    `${monitor}: against a target that hangs, its attempts take ${needed}s and miss their window (${window}s), ` +
      'so it would be unknown and not failing. Remove "window", or shorten "timeout".',
  ];
}

function deadlineWarnings({ runner, external, schedule, period }: RunnerDefinition): string[] {
  if (!external || (schedule ?? period) !== undefined) return [];
  return [
    `${runner}: nothing says when its ping is due, so a job that stops pinging is not noticed. ` +
      'Add its cron as "schedule", or a "period" such as 1d.',
  ];
}

function manualWarnings(definition: RunnerDefinition): string[] {
  if (definition.autonomy !== 'manual') return [];
  return (['schedule', 'on'] as const)
    .filter((key) => definition[key] !== undefined)
    .map(
      (key) =>
        `${definition.runner}: with "autonomy: manual" only a person starts it, so its "${key}" starts nothing. Use semi_auto, or remove "${key}".`,
    );
}

function budgetWarnings({ runner, budget = {}, meter, skill, builtin }: RunnerDefinition): string[] {
  if (Object.keys(budget).length === 0 || meter !== undefined || skill !== undefined) return [];
  if (builtin !== undefined) return [`${runner}: a built-in costs nothing, so its budget does nothing. Remove it.`];
  return [
    `${runner}: without a meter, its budget acts only on reported usage, and stops a run once it is passed. ` +
      'Add "meter: [anthropic, openai]", or have the command append {"usage": {"usd": …}} to $MIDWATCH_REPORT after each paid call.',
  ];
}

function timeLimitWarnings(definition: RunnerDefinition, nowMs: number): string[] {
  const { runner, schedule, timezone, overlap = 'skip', max_runtime_seconds: limit } = definition;
  if (schedule === undefined || definition.external) return [];
  const gap = shortestGapMs(parseSchedule(schedule, timezone), nowMs) / 1000;
  if (limit <= gap) return [];
  return [
    `${runner}: its time limit (${span(limit * 1000)}) is longer than the shortest gap between its slots (${span(gap * 1000)}), ` +
      `so ${OUTCOMES[overlap]}. Lower max_runtime_seconds, or space the slots out.`,
  ];
}
