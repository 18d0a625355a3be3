import { useEffect, useRef, useState, type ReactElement } from 'react';
import { Callout } from '../../ui/callout';
import { Verbatim } from '../../ui/text';

interface Props {
  label: string;
  /** What to do with it. */
  advice: string;
  secret: string;
  close: () => void;
}

/** A key or a token, which no later request gives again. */
export function ShownOnce({ label, advice, secret, close }: Props): ReactElement {
  const place = useRef<HTMLDivElement>(null);
  const [outcome, setOutcome] = useState('');
  const text = (): HTMLElement => place.current?.querySelector('pre') as HTMLElement;
  useEffect(() => text().focus(), []);
  // A page on plain HTTP has no clipboard.
  const copy = (): void =>
    void Promise.resolve()
      .then(() => navigator.clipboard.writeText(secret))
      .then(
        () => setOutcome('Copied.'),
        () => {
          getSelection()?.selectAllChildren(text());
          setOutcome('It is selected. Copy it from there.');
        },
      );
  return (
    <div className="stack" ref={place}>
      <Callout tone="warn">{`Keep it now: it is shown this once. ${advice}`}</Callout>
      <Verbatim label={label} value={secret} />
      <div className="row">
        <button type="button" className="button primary" onClick={copy}>
          Copy
        </button>
        <button type="button" className="button" onClick={close}>
          Done
        </button>
        <span role="status" className="faint">
          {outcome}
        </span>
      </div>
    </div>
  );
}
