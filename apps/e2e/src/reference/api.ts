import { built, builtRoutes, type Route } from '../surface/build';
import type { Schema } from '../surface/shapes';
import { code, prose, table } from './markdown';
import { HOW_TO_READ, ShapeWriter } from './shapes';

const PREFIX = '/api/v1/';
const INTRODUCTION = `Every route of the gateway, with the least [role](../security.md#tokens-and-roles) that may call it. [HTTP API](../api.md) has
the conventions, and \`/api/v1/openapi.json\` has all of this for programs. [Pings](../external-jobs.md#pings) and
[probers' requests](../monitors.md#who-may-report) go to the ingest service, and are described there.`;

export function apiPage(): string[] {
  const shapes = new ShapeWriter(built<Schema>('./api.schema.json').definitions);
  const key = ({ path, method }: Route): string => `${path} ${method}`;
  const routes = builtRoutes().toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
  const tableOf = (isUnder: boolean): string =>
    table(
      ['route', 'role', 'does', 'takes', 'gives'],
      routes.filter(({ path }) => path.startsWith(PREFIX) === isUnder).map((route) => rowOf(route, shapes)),
    );
  return [
    '# API routes',
    INTRODUCTION,
    `## Under ${code(PREFIX.slice(0, -1))}`,
    tableOf(true),
    '## At the root',
    tableOf(false),
    '## Shapes',
    `${HOW_TO_READ} A page is \`{items, next_cursor}\`, and an error is a ${shapes.named('Problem')}.`,
    ...shapes.linkedShapes(),
  ];
}

function rowOf(route: Route, shapes: ShapeWriter): string[] {
  const { method, path, role, summary, query, body, uploads, reply, batch, headers = {}, produces, status } = route;
  const takes = [
    query && `query ${shapes.named(query)}`,
    body && shapes.named(body),
    batch && `or ${shapes.named(batch.body)}`,
    uploads && code(uploads),
    ...Object.keys(headers).map((header) => `header ${code(header)}`),
  ];
  const gives = [
    status,
    produces && code(produces),
    reply && shapes.named(reply),
    batch && `or ${shapes.named(batch.reply)}`,
  ];
  const line = code(`${method} ${path.replace(PREFIX, '/')}`);
  return [line, role ?? 'none', prose(summary), takes.filter(Boolean).join(', '), gives.filter(Boolean).join(', ')];
}
