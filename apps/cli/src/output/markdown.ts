import type { RunbookEntry } from '#libs/contracts';
import { inert, seconds } from './text';

const PARTS = { Symptom: 'symptom', Check: 'check', Fix: 'fix', Prevention: 'prevention' } as const;

export function entriesAsMarkdown(entries: RunbookEntry[]): string {
  const blocks = entries.flatMap((entry) => [
    `## \`${entry.subject}\`: \`${entry.class}\`, ${seconds(entry.opened_at)}`,
    `Incident \`${entry.incident_id}\``,
    ...Object.entries(PARTS).flatMap(([heading, part]) => {
      const text = entry[part];
      return [`### ${heading}`, text ? verbatim(text) : 'Not written yet.'];
    }),
  ]);
  return ['# Runbook entries', ...blocks].join('\n\n');
}

/** Only a code block keeps markup, links and mentions as text in every renderer. Nothing in it can close the fence. */
function verbatim(text: string): string {
  const shown = inert(text);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}
