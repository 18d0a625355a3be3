import { PROBE_LIMITS, cut, messageOf, storable, type Check, type ProbeAttempt } from '#libs/contracts';
import { checkDns } from './dns/dns';
import { checkHttp } from './http/http';
import { checkTcp } from './tcp/tcp';
import { checkTls } from './tls/tls';
import { Trial, type Observations, type Vantage } from './trial';

/** Each resolves when its check passes, and throws the reason when it does not. */
const CHECK_TYPES: { [Type in keyof Check]-?: (trial: Trial, check: NonNullable<Check[Type]>) => Promise<void> } = {
  http: checkHttp,
  tcp: checkTcp,
  dns: checkDns,
  tls: checkTls,
};
const TYPES = Object.keys(CHECK_TYPES) as (keyof Check)[];

export type Outcome = Observations & Pick<ProbeAttempt, 'passed' | 'duration_ms' | 'error'>;

async function perform(trial: Trial, check: Check): Promise<void> {
  const type = TYPES.find((name) => check[name]);
  if (!type) throw new Error('this prober does not know that type of check: upgrade it');
  await CHECK_TYPES[type](trial, check[type] as never);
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
