import type { ReactElement } from 'react';
import type { FrozenProbe, ProbeAttempt } from '#libs/contracts';
import { State } from '../../ui/state';
import { measuresOf } from './wording';

interface Props {
  probes: FrozenProbe[];
  attempts: ProbeAttempt[];
  /** No more can come. */
  isOver: boolean;
}

/** What each probe saw, in one slot or one check by hand. */
export function Attempts({ probes, attempts, isOver }: Props): ReactElement {
  return (
    <ul className="attempts">
      {probes.map(({ probe, network }) => {
        const own = attempts.filter((attempt) => attempt.probe === probe);
        return (
          <li key={probe}>
            <p>
              <strong>{network}</strong> {probe !== network && <span className="faint">{probe}</span>}
            </p>
            {own.length === 0 && (isOver ? <State is="silent">no answer</State> : <State is="waiting" />)}
            {own.map((attempt) => (
              <div key={attempt.number}>
                <State is={attempt.passed ? 'passed' : 'failed'} />
                {attempt.error && `: ${attempt.error}`}
                <p className="faint">
                  {measuresOf(attempt)}
                  {attempt.canary_passed === true && '. Its canary passed, so that network works.'}
                  {attempt.canary_passed === false && '. Its canary failed too, so that network may be at fault.'}
                </p>
              </div>
            ))}
          </li>
        );
      })}
    </ul>
  );
}
