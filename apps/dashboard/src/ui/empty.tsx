import type { ReactElement, ReactNode } from 'react';

/** What stands where there is nothing. Its children give the next step. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactElement {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div className="faint">{children}</div>}
    </div>
  );
}
