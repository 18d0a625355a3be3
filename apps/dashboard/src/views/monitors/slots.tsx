import { Check, Dot, Minus, TriangleAlert, X, type LucideIcon } from 'lucide-react';
import { Fragment, useState, type ReactElement } from 'react';
import type { GridSlot, Monitor, SlotGrid } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { path } from '../../api/request';
import { Empty } from '../../ui/empty';
import { inFull } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import { State, type Tone } from '../../ui/state';
import { Time } from '../../ui/time';
import { Attempts } from './attempts';

const MARKS = {
  passed: ['good', Check],
  failed: ['bad', X],
  degraded: ['warn', TriangleAlert],
  'no answer': ['warn', Minus],
  waiting: ['idle', Dot],
} satisfies Record<string, [Tone, LucideIcon]>;
type Mark = keyof typeof MARKS;

const VERDICTS = { passing: 'passed', failing: 'failed', degraded: 'degraded', undecided: undefined } as const;

function Cell({ mark }: { mark: Mark | undefined }): ReactElement {
  if (!mark) return <i />;
  const [tone, Icon] = MARKS[mark];
  return (
    <i className={tone}>
      <Icon aria-hidden />
    </i>
  );
}

export function Slots({ monitor }: { monitor: Monitor }): ReactElement {
  const { name, paused, definition, first_slot_at } = monitor;
  // Attempts are not on the dashboard's feed, so this asks once in each interval.
  const grid = useApi<SlotGrid>(path`/monitors/${name}/slots`, {
    follows: ['monitor'],
    subject: name,
    everyMs: paused ? undefined : Math.min(Math.max(definition.interval, 2), 15) * 1000,
  });
  return (
    <Card title="Latest slots">
      <Loaded from={grid}>
        {({ slots, revision }) =>
          slots.length > 0 ? (
            <Grid key={revision} monitor={monitor} slots={slots} />
          ) : (
            <Empty title="No slot yet.">
              {paused ? (
                'Resume it to have it checked.'
              ) : (
                <>
                  The first is due <Time at={first_slot_at} />.
                </>
              )}
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

/** A column for each slot, the newest at the right. The columns are radio buttons, so the arrow keys move along them. */
function Grid({ monitor, slots }: { monitor: Monitor; slots: GridSlot[] }): ReactElement {
  const [picked, setPicked] = useState<GridSlot>();
  const newest = (slots.find(({ verdict, closed }) => closed || verdict !== 'undecided') ?? slots[0]) as GridSlot;
  // One that was picked stays on show after it has left the grid.
  const shown = picked ? (slots.find(({ slot }) => slot === picked.slot) ?? picked) : newest;
  const probes = monitor.probes.toSorted((a, b) => a.network.localeCompare(b.network));
  const isAlone = (network: string): boolean => probes.filter((probe) => probe.network === network).length === 1;
  return (
    <>
      <div className="slots">
        <div className="slot-names" aria-hidden>
          <strong>Verdict</strong>
          {probes.map(({ probe, network, canary_url }) => (
            <Fragment key={probe}>
              <span title={`${network}, ${probe}`}>{isAlone(network) ? network : `${probe}, ${network}`}</span>
              {canary_url && <small className="faint">its canary</small>}
            </Fragment>
          ))}
        </div>
        <div className="slot-columns" role="radiogroup" aria-label="Slots">
          {slots.toReversed().map((slot) => {
            const unanswered = slot.closed ? 'no answer' : 'waiting';
            return (
              <label key={slot.slot} title={inFull(slot.at)}>
                <input
                  type="radio"
                  name="slot"
                  aria-label={`${inFull(slot.at)}: ${slot.verdict}`}
                  checked={slot.slot === shown.slot}
                  onChange={() => setPicked(slot)}
                />
                <Cell mark={VERDICTS[slot.verdict] ?? unanswered} />
                {probes.map(({ probe, canary_url }) => {
                  const { outcome = 'pending', canary_passed = null } =
                    slot.probes.find((cell) => cell.probe === probe) ?? {};
                  return (
                    <Fragment key={probe}>
                      <Cell mark={outcome === 'pending' ? unanswered : outcome} />
                      {canary_url && (
                        <Cell mark={canary_passed === null ? undefined : canary_passed ? 'passed' : 'failed'} />
                      )}
                    </Fragment>
                  );
                })}
              </label>
            );
          })}
        </div>
      </div>
      <p className="slot-key faint" aria-hidden>
        {Object.keys(MARKS).map((mark) => (
          <span key={mark}>
            <Cell mark={mark as Mark} /> {mark}
          </span>
        ))}
      </p>
      <div className="row slot-head">
        <h3>{inFull(shown.at)}</h3>
        <State is={shown.verdict} />
        {picked && (
          <button type="button" className="button small" onClick={() => setPicked(undefined)}>
            Follow the newest
          </button>
        )}
      </div>
      <Attempts probes={probes} attempts={shown.probes.flatMap(({ attempts }) => attempts)} isOver={shown.closed} />
    </>
  );
}
