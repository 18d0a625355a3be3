import type { Finding, RunnerDefinition } from '#libs/contracts';
import type { Installation } from '#libs/host';

const LISTED = 20;

/** The commands that could not start. Only a process that serves a pool is known to see the files of its runs. */
export async function entrypointFindings(
  definitions: RunnerDefinition[],
  { services, pools }: Installation,
): Promise<Finding[]> {
  if (!services.includes('executor') && !services.includes('checker')) return [];
  const { entrypointFault } = await import('#libs/commands');
  const check = 'entrypoint';
  const findings: Finding[] = [];
  for (const definition of definitions.filter(({ pool }) => pools.includes(pool))) {
    const fault = await entrypointFault(definition);
    if (!fault) continue;
    if (findings.length === LISTED)
      return [...findings, { check, level: 'warning', detail: 'There are more.', fix: 'Mend these, and ask again.' }];
    findings.push({ check, level: 'warning', detail: `${definition.runner}: ${fault.detail}`, fix: fault.fix });
  }
  return findings;
}
