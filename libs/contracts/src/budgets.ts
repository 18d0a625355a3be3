import type { OfRun } from './events';

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
}

export type BudgetScope = 'run' | 'day' | 'installation_day' | 'installation_month';

interface Spend {
  scope: BudgetScope;
  spent_usd: number;
  limit_usd: number;
}

export interface BudgetEvents {
  /** 80% of a budget is gone. Once for each period. */
  'budget.warned': OfRun & Spend;
  /** Its subject is the runner whose run reached the budget, even for the installation's. */
  'budget.spent': OfRun & Spend;
  'budget.reserved': OfRun & { attempt: number };
}
