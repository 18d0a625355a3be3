// Times to text and back. Every arrival does both, and Date takes longer over them than the verdict does.

const MINUTE_MS = 60_000;
const MOST_MINUTES = 1000;
/** By minute since the epoch, its text up to the seconds. */
const minutes = new Map<number, string>();

export function iso(time: number): string {
  const minute = Math.floor(time / MINUTE_MS);
  let start = minutes.get(minute);
  if (start === undefined) {
    if (minutes.size === MOST_MINUTES) minutes.clear();
    minutes.set(minute, (start = new Date(minute * MINUTE_MS).toISOString().slice(0, -'00.000Z'.length)));
  }
  const digits = String(100_000 + Math.floor(time - minute * MINUTE_MS));
  return `${start}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}

/** Every monitor in a batch asks for the same time. */
let parsed = { text: '', time: NaN };

export function millisOf(text: string): number {
  if (parsed.text !== text) parsed = { text, time: Date.parse(text) };
  return parsed.time;
}
