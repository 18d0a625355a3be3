import { PROBE_LIMITS, cut, messageOf, storable, typeOfCheck, type Check, type ProbeAttempt } from '#libs/contracts';
import { PERFORMERS } from './folders';
import { Trial, type Observations, type Vantage } from './trial';

type Outcome = Observations & Pick<ProbeAttempt, 'passed' | 'duration_ms' | 'error'>;

async function perform(trial: Trial, check: Check): Promise<void> {
  const type = typeOfCheck(check);
  if (!type) throw new Error('this prober does not know that type of check: upgrade it');
  await PERFORMERS[type](trial, check[type]);
}

/** Tries a check once, under one deadline. It never rejects, and leaves nothing open. */
export function runCheck(check: Check, timeoutMs: number, vantage: Vantage): Promise<Outcome> {
  return new Promise((resolve) => {
    const trial = new Trial(vantage, timeoutMs);
    const finish = (error?: string): void => {
      clearTimeout(deadline);
      resolve({
        passed: error === undefined,
        duration_ms: Math.round(trial.elapsedMs),
        error: error === undefined ? undefined : storable(cut(trial.vagueReason ?? error, PROBE_LIMITS.errorChars)),
        ...trial.observed,
      });
      trial.end();
    };
    const deadline = setTimeout(() => finish(`timed out after ${timeoutMs / 1000}s while ${trial.doing}`), timeoutMs);
    perform(trial, check).then(
      () => finish(),
      (error: unknown) => finish(messageOf(error)),
    );
  });
}
