import { useMemo, type ReactElement } from 'react';
import type { Latency, Monitor, Uptime, UptimeDay, UptimePeriod, UptimeShare } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { Chart } from '../../ui/chart';
import { Choices } from '../../ui/choices';
import { Empty } from '../../ui/empty';
import { useFilter } from '../../ui/filter';
import { count, duration, secondsBetween } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import type { Tone } from '../../ui/state';
import { Time } from '../../ui/time';
import { chartOf } from './latency-chart';
import { milliseconds, percent } from './wording';

const PERIODS: Record<UptimePeriod, string> = { '24h': '24 hours', '30d': '30 days', '90d': '90 days' };
const OUTAGES_SHOWN = 5;

function lossesOf({ down_seconds, degraded_seconds, unknown_seconds }: UptimeShare): string[] {
  return Object.entries({ down: down_seconds, degraded: degraded_seconds, unknown: unknown_seconds })
    .filter(([, seconds]) => seconds >= 1)
    .map(([state, seconds]) => `${duration(Math.round(seconds), 1)} ${state}`);
}

function toneOf({ down_seconds, degraded_seconds, up_seconds }: UptimeDay): Tone {
  if (down_seconds > 0) return 'bad';
  if (degraded_seconds > 0) return 'warn';
  return up_seconds > 0 ? 'good' : 'idle';
}

export function UptimeCard({ monitor: { name } }: { monitor: Monitor }): ReactElement {
  const uptime = useApi<Uptime>(path`/monitors/${name}/uptime`, {
    follows: ['monitor', 'outage'],
    subject: name,
    everyMs: 30_000,
  });
  return (
    <Card title="Uptime">
      <Loaded from={uptime}>
        {({ days, incidents, ...shares }) => (
          <>
            <dl className="uptimes">
              {Object.entries(PERIODS).map(([period, words]) => (
                <div key={period}>
                  <dt className="faint">{words}</dt>
                  <dd>
                    <strong>{percent(shares[period as UptimePeriod].ratio)}</strong>
                    <small className="faint lines">{lossesOf(shares[period as UptimePeriod]).join('\n')}</small>
                  </dd>
                </div>
              ))}
            </dl>
            <div>
              <div
                className="strip days"
                role="img"
                aria-label={`${count(days.filter(({ down_seconds }) => down_seconds > 0).length, 'day')} of the last ${days.length} had an outage`}
              >
                {days.map((day) => (
                  <i
                    key={day.day}
                    className={toneOf(day)}
                    title={[`${day.day} UTC`, percent(day.ratio), ...lossesOf(day)].join(', ')}
                  />
                ))}
              </div>
              <small className="spread faint" aria-hidden>
                <span>{days.length} days ago</span>
                <span>today</span>
              </small>
            </div>
            {incidents.length > 0 && (
              <ul className="outages" aria-label="Latest outages">
                {incidents.slice(0, OUTAGES_SHOWN).map(({ started_at, ended_at }, index) => (
                  <li key={index} className="spread">
                    <Time at={started_at} exact />
                    {ended_at ? (
                      `down for ${duration(secondsBetween(started_at, ended_at))}`
                    ) : (
                      <strong>still down</strong>
                    )}
                  </li>
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function LatencyCard({ monitor: { name } }: { monitor: Monitor }): ReactElement {
  const [chosen, setPeriod] = useFilter<UptimePeriod>('period');
  const period = chosen || '24h';
  const latency = useApi<Latency>(path`/monitors/${name}/latency`, {
    query: { period },
    follows: ['monitor'],
    subject: name,
    everyMs: 30_000,
  });
  const chart = useMemo(() => latency.data && chartOf(latency.data), [latency.data]);
  const means = latency.data?.points.flatMap(({ mean_ms }) => mean_ms ?? []) ?? [];
  return (
    <Card title="Latency" actions={<Choices label="Period" options={PERIODS} value={period} onChange={setPeriod} />}>
      <Loaded from={{ ...latency, data: chart }}>
        {(props) =>
          means.length > 1 ? (
            <Chart {...props} />
          ) : means[0] === undefined ? (
            <Empty title="No attempt has passed in this period." />
          ) : (
            <Empty title={`${milliseconds(means[0])} on average so far.`}>
              A chart follows once there is more to draw.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
