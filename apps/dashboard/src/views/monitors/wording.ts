import { CHECK_TRAITS, typeOfCheck, type Check, type ProbeAttempt } from '#libs/contracts';
import { duration } from '../../ui/format';

/** Rounded down, so that only a time with no outage is 100%. */
export function percent(ratio: number | null): string {
  if (ratio === null) return '–';
  return ratio === 1 ? '100%' : `${(Math.min(Math.floor(ratio * 10_000 + 1e-9), 9999) / 100).toFixed(2)}%`;
}

export const milliseconds = (ms: number): string => duration(ms / 1000);

export function targetOf(check: Check): string {
  const type = typeOfCheck(check);
  if (!type) return '';
  const { target, verb } = CHECK_TRAITS[type];
  const keys = check[type] as never;
  return `${verb?.(keys) ?? type.toUpperCase()} ${target.map((key) => keys[key]).join(':')}`;
}

/** What an attempt measured. */
export function measuresOf(attempt: ProbeAttempt): string {
  const { status, duration_ms, dns_ms, connect_ms, tls_ms, first_byte_ms, cert_days } = attempt;
  const steps = Object.entries({ DNS: dns_ms, connect: connect_ms, TLS: tls_ms, 'first byte': first_byte_ms });
  return [
    status !== undefined && `HTTP ${status}`,
    milliseconds(duration_ms),
    ...steps.map(([step, ms]) => ms !== undefined && `${step} ${milliseconds(ms)}`),
    cert_days !== undefined && `certificate ${Math.floor(cert_days)}d`,
  ]
    .filter(Boolean)
    .join(' · ');
}
