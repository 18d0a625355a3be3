import type { ReactElement, ReactNode } from 'react';
import './choices.css';

interface Props<Value extends string> {
  label: string;
  /** What to show for each value. One that is false is left out. */
  options: Partial<Record<Value, ReactNode>>;
  value: Value;
  onChange: (value: Value) => void;
}

/** One of a few, all in sight. */
export function Choices<Value extends string>({ label, options, value, onChange }: Props<Value>): ReactElement {
  const shown = Object.entries(options).filter(([, content]) => content) as [Value, ReactNode][];
  return (
    <div className="row choices" role="group" aria-label={label}>
      {shown.map(([option, content]) => (
        <button
          key={option}
          type="button"
          className="button small"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {content}
        </button>
      ))}
    </div>
  );
}
