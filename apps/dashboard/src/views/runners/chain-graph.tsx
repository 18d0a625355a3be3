import { ArrowRight } from 'lucide-react';
import { Fragment, type ReactElement } from 'react';
import type { Runner, RunnerDefinition } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Card } from '../../ui/page';
import { RunnerLink } from '../shared/links';

/** How many steps it looks in each direction. */
const REACH = 2;

interface Neighbour {
  name: string;
  when: string;
}

/** Under which condition one runner starts another, if it ever does. */
function linkBetween(from: RunnerDefinition, to: RunnerDefinition): string | undefined {
  const heard = to.on?.find(({ event, filter }) => {
    const isItsOwn = filter?.runner === undefined || [filter.runner].flat().includes(from.runner);
    const emits = event === 'runner.completed' || from.outputs?.some(({ target }) => event === `${target}.created`);
    return isItsOwn && emits;
  });
  const reasons = [
    from.chain?.on_complete?.includes(to.runner) && 'on success',
    from.chain?.on_error?.includes(to.runner) && 'on failure',
    heard && `on ${heard.event}`,
  ];
  return reasons.filter(Boolean).join(', ') || undefined;
}

function levels(start: RunnerDefinition, all: RunnerDefinition[], link: typeof linkBetween): Neighbour[][] {
  const seen = new Set([start]);
  const found: Neighbour[][] = [];
  for (let edge = [start]; found.length < REACH && edge.length > 0;) {
    const next = all.flatMap((other) => {
      const when = seen.has(other) ? undefined : edge.map((one) => link(one, other)).find(Boolean);
      return when ? { other, when } : [];
    });
    edge = next.map(({ other }) => other);
    for (const one of edge) seen.add(one);
    if (next.length > 0) found.push(next.map(({ other, when }) => ({ name: other.runner, when })));
  }
  return found;
}

/** What starts this runner and what it starts. Nothing, for one that stands alone. */
export function ChainGraph({ runner: { name, definition } }: { runner: Runner }): ReactElement | null {
  const runners = useList<Runner>('/runners', { follows: ['runner.saved', 'runner.removed'], whole: true }).data ?? [];
  const others = runners.filter((other) => other.name !== name).map((other) => other.definition);
  const before = levels(definition, others, (to, from) => linkBetween(from, to)).reverse();
  const steps = [...before, [{ name, when: 'this runner' }], ...levels(definition, others, linkBetween)];
  if (steps.length === 1) return null;
  return (
    <Card title="Chain">
      <div className="chain">
        {steps.map((step, index) => (
          <Fragment key={index}>
            {index > 0 && <ArrowRight aria-label="starts" role="img" />}
            <ul>
              {step.map((one) => (
                <li key={one.name} aria-current={index === before.length}>
                  {index === before.length ? <strong>{name}</strong> : <RunnerLink name={one.name} />}
                  <span className="subtitle faint">{one.when}</span>
                </li>
              ))}
            </ul>
          </Fragment>
        ))}
      </div>
    </Card>
  );
}
