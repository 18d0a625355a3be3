// Numbers as people write them.

type Units = Record<string, number>;

const TIME: Units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SIZE: Units = { ' GiB': 2 ** 30, ' MiB': 2 ** 20, ' KiB': 2 ** 10, ' bytes': 1 };

export const counted = (value: number): string => value.toLocaleString('en-US');

export const size = (bytes: number): string => inLargest(SIZE, bytes);

/** As a YAML file would have it. */
export const duration = (ms: number): string => (ms === 0 ? '0s' : inLargest(TIME, ms).replaceAll(',', ''));

function inLargest(units: Units, value: number): string {
  const [name, unit] = Object.entries(units).find(([, unit]) => value % unit === 0) ?? ['', 1];
  return counted(value / unit) + name;
}
