import { useId, type AriaAttributes, type InputHTMLAttributes, type ReactElement, type ReactNode } from 'react';
import { Prose } from './text';

interface Field<Value> {
  label: string;
  hint?: ReactNode;
  error?: string;
  /** For a filter above a list: the label is only read aloud. */
  bare?: boolean;
  value: Value;
  onChange: (value: Value) => void;
}

type Wiring = { id: string } & AriaAttributes;

function Labelled<Value>({
  label,
  hint,
  error,
  bare,
  control,
}: Field<Value> & { control: (wiring: Wiring) => ReactNode }): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={bare ? 'unseen' : undefined}>
        {label}
      </label>
      {control({ id, 'aria-invalid': error !== undefined, 'aria-describedby': `${id}-note` })}
      <p id={`${id}-note`} className={error ? 'field-error' : 'faint'} aria-live="polite">
        {error ? <Prose>{error}</Prose> : hint}
      </p>
    </div>
  );
}

type Plain = Pick<
  InputHTMLAttributes<unknown>,
  'type' | 'placeholder' | 'required' | 'readOnly' | 'autoComplete' | 'inputMode'
>;

/** With `rows`, it takes several lines. `code` is for what a machine reads. */
export function TextField(props: Field<string> & Plain & { rows?: number; code?: boolean }): ReactElement {
  const { label, hint, error, bare, onChange, rows, code, ...rest } = props;
  const Control = rows ? 'textarea' : 'input';
  const typing = code && { className: 'mono', spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off' };
  return (
    <Labelled
      {...props}
      control={(wiring) => (
        <Control {...wiring} {...rest} {...typing} rows={rows} onChange={({ target }) => onChange(target.value)} />
      )}
    />
  );
}

/** `options` gives the words for each value. */
export function SelectField<Value extends string>(
  props: Field<Value> & { options: Partial<Record<Value, string>> },
): ReactElement {
  const { value, onChange, options } = props;
  return (
    <Labelled
      {...props}
      control={(wiring) => (
        <select {...wiring} value={value} onChange={({ target }) => onChange(target.value as Value)}>
          {Object.entries<string | undefined>(options).map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    />
  );
}

export function CheckField({ label, bare, value, onChange }: Omit<Field<boolean>, 'hint' | 'error'>): ReactElement {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      <span className={bare ? 'unseen' : undefined}>{label}</span>
    </label>
  );
}
