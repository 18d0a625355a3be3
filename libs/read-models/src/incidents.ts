import { Raw } from 'typeorm';
import type { Incident, IncidentsQuery, Page } from '#libs/contracts';
import { incidents } from './projections/incidents';
import type { Paging, ReadModels } from './queries';

export function findIncidents(
  models: ReadModels,
  { status, subject, ...paging }: IncidentsQuery & Paging,
): Promise<Page<Incident>> {
  return models.newestFirst(incidents, paging, {
    ...(subject && { subject: subject.toLowerCase() }),
    ...(status && { body: Raw(() => "body ->> 'status' = any (:statuses)", { statuses: status.split(',') }) }),
  });
}
