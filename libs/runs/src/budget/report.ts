import type { PeriodSpend, Read, RunnerDefinition, RunnerSpend, SpendReport } from '#libs/contracts';
import { readSettings } from '../settings';
import { installationSpend, isSpent, ofDay, ofMonth, runnerSpend, type Standing } from './budgets';
import { dollars, micros } from './spend';

function against(standing: Standing, limit_usd: number | null = null): PeriodSpend {
  const { period, spent, reserved } = standing;
  const exhausted = limit_usd !== null && isSpent({ ...standing, limit: micros(limit_usd) });
  return { period, spent_usd: dollars(spent), reserved_usd: dollars(reserved), limit_usd, exhausted };
}

/** Today and this month against their budgets, from the streams that the reservations themselves are guarded by. */
export function spendReport(read: Read, definitions: RunnerDefinition[], now: Date): SpendReport {
  const runners = definitions.flatMap(({ runner, timezone, budget }): RunnerSpend[] => {
    const spend = runnerSpend(read, runner, timezone, now);
    if (!budget && !spend.in_month && !spend.reserved_month) return [];
    const [today, month] = [against(ofDay(spend), budget?.per_day_usd), against(ofMonth(spend))];
    return [{ runner, timezone, per_run_usd: budget?.per_run_usd ?? null, today, month }];
  });
  const total = installationSpend(read, now);
  const { budget } = readSettings(read);
  return {
    today: against(ofDay(total), budget?.per_day_usd),
    month: against(ofMonth(total), budget?.per_month_usd),
    runners: runners.sort((a, b) => b.today.spent_usd - a.today.spent_usd || b.month.spent_usd - a.month.spent_usd),
  };
}
