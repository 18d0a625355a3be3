import type { ReactElement } from 'react';
import type { Incident } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Card } from '../../ui/page';
import { IncidentTable, UNRESOLVED } from './incident-table';

/** Nothing, while the subject has none. */
export function OpenIncidents({ subject }: { subject: string }): ReactElement | null {
  const list = useList<Incident>('/incidents', {
    query: { subject, status: UNRESOLVED },
    follows: ['incident'],
    subject,
  });
  if (!list.data?.length) return null;
  return (
    <Card title="Open incidents">
      <IncidentTable label="Open incidents" list={list} empty={null} />
    </Card>
  );
}
