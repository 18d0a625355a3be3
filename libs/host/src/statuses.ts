import type { RefusalKind } from '#libs/contracts';

export const STATUS_OF: Record<RefusalKind, number> = {
  invalid: 400,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  too_many: 429,
};
