import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { PeriodSpend, SpendReport } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { dollars } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { RunnerLink } from '../shared/links';

const DEAREST = 3;

export function Spend(): ReactElement {
  const spend = useApi<SpendReport>('/spend', { follows: ['budget', 'runner.completed', 'settings'] });
  return (
    <Card title="Spend" actions={<Link to="/runners">See each runner</Link>}>
      <Loaded from={spend}>
        {({ today, month, runners }) => (
          <>
            <Budget name="Today, in UTC" of={today} />
            <Budget name="This month" of={month} />
            {runners
              .filter(({ today }) => today.spent_usd > 0)
              .slice(0, DEAREST)
              .map(({ runner, today }) => (
                <p key={runner} className="spread faint">
                  <span>
                    <RunnerLink name={runner} /> today
                  </span>
                  <Amount of={today} />
                </p>
              ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Budget({ name, of }: { name: string; of: PeriodSpend }): ReactElement {
  return (
    <div>
      <p className="spread">
        {name} <Amount of={of} />
      </p>
      {of.limit_usd !== null && (
        <progress aria-label={`${name}: share of the budget`} value={of.spent_usd} max={of.limit_usd} />
      )}
    </div>
  );
}

function Amount({ of: { spent_usd, limit_usd, exhausted } }: { of: PeriodSpend }): ReactElement {
  return (
    <span>
      {exhausted && <State is="failed">spent</State>} <strong>{dollars(spent_usd)}</strong>
      {limit_usd !== null && <span className="faint"> of {dollars(limit_usd)}</span>}
    </span>
  );
}
