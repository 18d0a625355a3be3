import { poolsWithExecutors, type Broker } from '#libs/bus';
import type { RunnerDefinition } from '#libs/contracts';
import { listed } from './warnings';

/** The pools that runbooks name and no executor serves. `doctor` also looks at the default one, and at the broker. */
export async function poolWarnings(definitions: RunnerDefinition[], broker: Broker): Promise<string[]> {
  const named = definitions.filter(({ pool, external }) => pool !== 'default' && !external);
  const served =
    named.length === 0
      ? undefined
      : await broker
          .link()
          .then(poolsWithExecutors)
          .catch(() => undefined);
  if (!served) return [];
  return [...new Set(named.map(({ pool }) => pool))]
    .filter((pool) => !served.has(pool))
    .map((pool) => {
      const runners = listed(named.filter((definition) => definition.pool === pool).map(({ runner }) => runner));
      return `No executor serves the pool ${pool}, so runs of ${runners} will wait. Give \`up\` or \`serve\` --pool ${pool}.`;
    });
}
