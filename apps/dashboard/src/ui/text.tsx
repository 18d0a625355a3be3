import type { ReactElement, ReactNode } from 'react';

/** A sentence from the API, which puts commands between backticks. */
export function Prose({ children }: { children: string }): ReactNode {
  return children.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

/** Text whose spacing matters, or any other value as JSON. */
export function Verbatim({ label, value }: { label: string; value: unknown }): ReactElement {
  return (
    <pre className="verbatim" role="group" aria-label={label} tabIndex={0}>
      {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
    </pre>
  );
}

/** Named values in a grid. One that is null, undefined or false is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactElement {
  const facts = Object.entries(of).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
