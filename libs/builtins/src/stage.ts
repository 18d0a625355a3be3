import { cut, derivedId, OUTPUT_LIMITS, storable, type StagedOutput, type Target } from '#libs/contracts';
import type { Finding, Outcome } from './job';
import { counted } from './words';

const SLACK_LINES = 20;
const BODY_CHARS = 4000;

/** Slack gets one message for the run, and any other target an output for each finding. */
export function stage(
  outcome: Outcome,
  targets: Target[],
  mask: (text: string) => string,
): { outputs: StagedOutput[]; summary: string } {
  const { findings = [], summary, produced } = outcome;
  if (findings.length === 0) return { outputs: [], summary };
  const each = targets.filter((target) => target !== 'slack');
  const room = Math.floor((OUTPUT_LIMITS.perAttempt - (targets.length - each.length)) / (each.length || 1));
  const outputs = targets.flatMap((target) =>
    (target === 'slack' ? [digest(findings, summary)] : findings.slice(0, room)).map(({ key, title, body }) => ({
      target,
      key,
      title: storable(cut(mask(title), OUTPUT_LIMITS.titleChars)),
      body: storable(cut(mask(body), BODY_CHARS)),
    })),
  );
  const isCut = each.length > 0 && produced > room;
  return {
    outputs,
    summary: isCut ? `${summary}; only the first ${counted(room, 'finding')} fit in one run's outputs` : summary,
  };
}

function digest(findings: Finding[], summary: string): Finding {
  const lines = findings.slice(0, SLACK_LINES).map(({ title }) => `- ${title}`);
  if (findings.length > SLACK_LINES) lines.push("- and more, in the run's output");
  return { key: derivedId('all', findings.map(({ key }) => key).join()), title: summary, body: lines.join('\n') };
}
