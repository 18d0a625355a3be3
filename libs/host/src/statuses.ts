import { STATUS_CODES } from 'node:http';
import type { Problem, RefusalKind } from '#libs/contracts';

export const STATUS_OF: Record<RefusalKind, number> = {
  invalid: 400,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  too_many: 429,
};

export function problemOf(status: number, detail: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail };
}
