import { useState } from 'react';
import type { Fault } from '#libs/contracts';
import { TEXT, valueAt, withValue, type Body, type Codec } from './draft';

interface Binding<Value> {
  value: Value;
  onChange: (value: Value) => void;
  error?: string;
}

export interface Draft {
  /** The definition as it would be saved. */
  body: Body;
  text(field: string, codec?: Codec): Binding<string>;
  set(field: string, value: unknown): void;
  /** Leaves out these keys, in place of those left out before, which come back as they were. `missing` fills gaps. */
  setAside(keys: string[], missing?: Body): void;
  errorAt(field: string): string | undefined;
  setFaults(faults: Fault[]): void;
  /** The faults that no field has shown so far in this render. */
  unclaimed(): Fault[];
}

export function useDraft(initial: Body): Draft {
  const [base, setBase] = useState(initial);
  const [typed, setTyped] = useState<Record<string, { text: string; codec: Codec }>>({});
  const [aside, setAside] = useState<string[]>([]);
  const [faults, setFaults] = useState<Fault[]>([]);
  const claimed = new Set<Fault>();
  const isUnder = (field: string, parent: string): boolean =>
    `${field.replace(/\[(\d+)\]/g, '.$1')}.`.startsWith(`${parent}.`);
  const errorAt = (field: string): string | undefined => {
    const own = faults.filter((one) => isUnder(one.field, field));
    for (const fault of own) claimed.add(fault);
    return own.map(({ message, fix }) => `${message} ${fix}`).join(' ') || undefined;
  };
  const body = Object.entries(typed).reduce<unknown>(
    (sofar, [field, { text, codec }]) =>
      withValue(sofar, field, text.trim() === '' ? undefined : codec.read(text.trim())),
    base,
  );
  return {
    body: Object.fromEntries(Object.entries(body ?? {}).filter(([key]) => !aside.includes(key))),
    text(field, codec = TEXT) {
      const saved = valueAt(base, field);
      const onChange = (text: string): void => setTyped((before) => ({ ...before, [field]: { text, codec } }));
      const value = typed[field]?.text ?? (saved === undefined ? '' : codec.show(saved));
      const error = errorAt(field);
      return { value, onChange, error: error && value.trim() ? (codec.fault?.(value) ?? error) : error };
    },
    set(field, value) {
      setBase((before) => (withValue(before, field, value) ?? {}) as Body);
      setTyped((before) => Object.fromEntries(Object.entries(before).filter(([other]) => !isUnder(other, field))));
    },
    setAside(keys, missing) {
      setAside(keys);
      setBase((before) => ({ ...missing, ...before }));
    },
    errorAt,
    setFaults,
    unclaimed: () => faults.filter((fault) => !claimed.has(fault)),
  };
}
