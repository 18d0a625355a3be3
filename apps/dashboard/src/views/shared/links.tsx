import type { ReactElement, ReactNode } from 'react';
import { Link } from 'wouter';
import type { Incident } from '#libs/contracts';
import { path } from '../../api/request';

export function RunnerLink({ name }: { name: string }): ReactElement {
  return <Link to={path`/runners/${name}`}>{name}</Link>;
}

export function MonitorLink({ name }: { name: string }): ReactElement {
  return <Link to={path`/monitors/${name}`}>{name}</Link>;
}

export function RunLink({ id, children }: { id: string; children?: ReactNode }): ReactElement {
  return <Link to={path`/runs/${id}`}>{children ?? `run …${id.slice(-6)}`}</Link>;
}

export function SubjectLink({ of }: { of: Pick<Incident, 'subject' | 'class'> }): ReactElement {
  if (of.class === 'dead_letters') return <Link to="/dead-letters">Dead letters</Link>;
  return of.class === 'monitor' || of.class === 'blind' ? (
    <MonitorLink name={of.subject} />
  ) : (
    <RunnerLink name={of.subject} />
  );
}

/** A name, with its title under it. */
export function Named({ title, children }: { title: string | null; children: ReactNode }): ReactElement {
  return (
    <>
      {children}
      {title && <span className="subtitle faint">{title}</span>}
    </>
  );
}
