import { useSearchParams } from 'wouter';

/** A value that lives in the address, so that a filtered view has a URL too. */
export function useFilter<Value extends string = string>(name: string): [Value | '', (value: Value | '') => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string): void =>
    setParameters(
      (before) => {
        const next = new URLSearchParams(before);
        if (value === '') next.delete(name);
        else next.set(name, value);
        return next;
      },
      { replace: true },
    );
  return [(parameters.get(name) ?? '') as Value | '', set];
}
