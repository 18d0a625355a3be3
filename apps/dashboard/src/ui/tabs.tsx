import type { ReactElement } from 'react';
import { Link, useLocation } from 'wouter';

/** Links between the parts of a view. `tabs` gives the name for each address. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }): ReactElement {
  const [location] = useLocation();
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([to, name]) => (
        <Link key={to} to={to} aria-current={to === location ? 'page' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}
