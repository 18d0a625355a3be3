import { typeOfCheck, type Check, type Read } from '#libs/contracts';
import type { MonitorFile } from './file';
import { proberStream } from './prober';
import { rulesOf } from './rules';
import { FAILED, MISSING, VOUCHED, verdictOf } from './slot';

const NAMED = 20;
/** A trial on one machine has nowhere else to put a canary. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;

/** The probers without which no slot of the monitor could fail, whatever the others saw. */
function indispensableProbers(monitor: MonitorFile): string[] {
  const rules = { ...rulesOf(monitor), tries: 1 };
  return [...new Set(monitor.probes.map(({ prober }) => prober))].filter((lost) => {
    const marks = rules.probes.map(([, prober, , canary]) => (prober === lost ? MISSING : canary ? VOUCHED : FAILED));
    return verdictOf(rules, marks.join('')) !== 'failing';
  });
}

function lossWarnings(monitor: MonitorFile): string[] {
  const probers = indispensableProbers(monitor);
  if (probers.length === 0) return [];
  const { monitor: name, production } = monitor.definition;
  const advice = production
    ? 'Give it probes on two networks with a canary_url each, or on three networks.'
    : 'Add a probe on another prober, or lower its quorum.';
  return [`The monitor ${name} would be unable to fail if it lost the prober ${probers.join(' or ')}. ${advice}`];
}

/** Every type of check that connects to its target names it as `url` or as `host`. */
function hostOf(check: Check): string | undefined {
  const type = typeOfCheck(check);
  const { url, host } = ((type && check[type]) ?? {}) as { url?: string; host?: string };
  return url === undefined ? host : URL.parse(url)?.hostname;
}

/** Such a canary dies with the target, and the outage then passes for a fault in the prober's network. */
function canaryWarnings({ definition, probes }: MonitorFile): string[] {
  const { monitor, production } = definition;
  const host = hostOf(definition);
  if (!production || host === undefined || LOOPBACK.test(host)) return [];
  if (!probes.some(({ canary_url }) => canary_url && URL.parse(canary_url)?.hostname === host)) return [];
  return [
    `The monitor ${monitor} has a canary on its own target, ${host}, so it would be degraded and not failing if that ` +
      "host died. Give it a canary_url on someone else's infrastructure.",
  ];
}

function firstFew(warnings: string[], rest: string): string[] {
  const more = warnings.length - NAMED;
  return more <= 1 ? warnings : [...warnings.slice(0, NAMED), `${more} more monitors ${rest}.`];
}

/** What `apply` says about these states of `monitorFileStream`. */
export function monitorWarnings(monitors: (MonitorFile | null)[]): string[] {
  const saved = monitors.filter((monitor): monitor is MonitorFile => monitor?.removed === false);
  return [
    ...firstFew(saved.flatMap(canaryWarnings), 'have a canary on their own target'),
    ...firstFew(saved.flatMap(lossWarnings), 'would be unable to fail if they lost one prober'),
  ];
}

/** A probe on a revoked prober never reports again, so no slot of its monitor can pass. */
export function revocationWarnings(
  read: Read,
  monitors: (Pick<MonitorFile, 'definition' | 'probes' | 'paused'> | null)[],
): string[] {
  const users = new Map<string, string[]>();
  for (const monitor of monitors) {
    if (!monitor || monitor.paused) continue;
    for (const prober of new Set(monitor.probes.map((probe) => probe.prober))) {
      if (!users.has(prober)) users.set(prober, []);
      users.get(prober)?.push(monitor.definition.monitor);
    }
  }
  return [...users]
    .filter(([prober]) => read(proberStream, prober)?.status === 'revoked')
    .map(([prober, names]) => {
      const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
      return (
        `The prober ${prober} is revoked, and still has probes of ${names.slice(0, NAMED).join(', ')}${more}, which ` +
        'cannot be healthy without it. Assign those probes to another prober, or remove them.'
      );
    });
}
