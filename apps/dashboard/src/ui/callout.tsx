import { Info, OctagonX, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { Prose } from './text';

const ICONS = { bad: OctagonX, warn: TriangleAlert, idle: Info };

export function Callout({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }): ReactElement {
  const Icon = ICONS[tone];
  return (
    <div className={`callout ${tone}`}>
      <Icon aria-hidden />
      <div>{typeof children === 'string' ? <Prose>{children}</Prose> : children}</div>
    </div>
  );
}
