export const SECOND_MS = 1000;
export const DAY_MS = 86_400 * SECOND_MS;
export const YEAR_MS = 366 * DAY_MS;

const AMOUNT = String.raw`(\d{1,12}(?:\.\d{1,9})?)`;
// A capital M is left out: to many people it means months.
const DURATION = new RegExp(`^(?:${AMOUNT} ?[dD] ?)?(?:${AMOUNT} ?[hH] ?)?(?:${AMOUNT} ?m ?)?(?:${AMOUNT} ?[sS])?$`);
const BARE_SECONDS = new RegExp(`^${AMOUNT}$`);
const UNIT_SECONDS = [86_400, 3600, 60, 1];

/** The seconds in `90s`, `10m`, `3h`, `7d`, `1h30m` or a number. Undefined for anything else. */
export function parseDuration(text: string | number): number | undefined {
  if (typeof text === 'number') return Number.isFinite(text) && text >= 0 ? text : undefined;
  const trimmed = text.trim();
  if (BARE_SECONDS.test(trimmed)) return Number(trimmed);
  const amounts = DURATION.exec(trimmed);
  if (!amounts?.[0]) return undefined;
  const seconds = UNIT_SECONDS.reduce((sum, unit, index) => sum + unit * Number(amounts[index + 1] ?? 0), 0);
  return Math.round(seconds * SECOND_MS) / SECOND_MS;
}
