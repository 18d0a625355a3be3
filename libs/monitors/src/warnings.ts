import type { MonitorFile } from './file';
import { rulesOf } from './rules';
import { FAILED, MISSING, VOUCHED, verdictOf } from './slot';

const NAMED = 20;

/** The probers without which no slot of the monitor could fail, whatever the others saw. */
export function indispensableProbers(monitor: MonitorFile): string[] {
  const rules = { ...rulesOf(monitor), tries: 1 };
  return [...new Set(monitor.probes.map(({ prober }) => prober))].filter((lost) => {
    const marks = rules.probes.map(([, prober, , canary]) => (prober === lost ? MISSING : canary ? VOUCHED : FAILED));
    return verdictOf(rules, marks.join('')) !== 'failing';
  });
}

/** What `apply` says about these states of `monitorFileStream`. */
export function monitorWarnings(monitors: (MonitorFile | null)[]): string[] {
  const warnings = monitors.flatMap((monitor) => {
    if (!monitor || monitor.removed) return [];
    const probers = indispensableProbers(monitor);
    if (probers.length === 0) return [];
    const { monitor: name, production } = monitor.definition;
    const advice = production
      ? 'Give it probes on two networks with a canary_url each, or on three networks.'
      : 'Add a probe on another prober, or lower its quorum.';
    return [`The monitor ${name} would be unable to fail if it lost the prober ${probers.join(' or ')}. ${advice}`];
  });
  const more = warnings.length - NAMED;
  if (more <= 1) return warnings;
  return [...warnings.slice(0, NAMED), `${more} more monitors would be unable to fail if they lost one prober.`];
}
