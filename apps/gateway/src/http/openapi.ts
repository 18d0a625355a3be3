import type { SchemaObject } from 'ajv';
import { version } from '#libs/platform';
import { ROUTES, type RouteSpec } from './route';
import { SHAPES } from './shapes';

const SIGNED = {
  'Midwatch-Prober': "The prober's id",
  'Midwatch-Timestamp': 'Unix seconds, within 5 minutes',
  'Midwatch-Signature':
    "The hex HMAC-SHA256, under the key's text, of `midwatch/v1/<poll or attempts>\\n<prober id>\\n<timestamp>\\n<body>`",
};

/** The ingest service answers these. They take a signature in place of a token. */
const PROBER_ROUTES: RouteSpec[] = [
  { path: '/api/v1/prober/poll', summary: "A prober's assignments", body: 'PollRequest', reply: 'PollReply' },
  { path: '/api/v1/prober/attempts', summary: 'Hand in attempts', body: 'AttemptsRequest', reply: 'AttemptsReply' },
].map((route) => ({ method: 'POST', role: null, headers: SIGNED, ...route }));

const reference = (shape: string): object => ({ $ref: `#/definitions/${shape}` });

function content(type: string, shape: string | undefined, batch: string | undefined): object {
  if (shape === undefined) return { [type]: {} };
  return { [type]: { schema: batch ? { oneOf: [reference(shape), reference(batch)] } : reference(shape) } };
}

function parameters({ path, query, headers = {} }: RouteSpec): object[] {
  const text = { type: 'string' };
  const fields = (query === undefined ? {} : SHAPES.definitions[query]?.properties) as Record<string, SchemaObject>;
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...Object.entries(fields).map(([name, schema]) => ({ name, in: 'query', schema })),
    ...Object.entries(headers).map(([name, description]) => ({ name, in: 'header', description, schema: text })),
  ];
}

function operation(route: RouteSpec): object {
  const { summary, role, body, uploads, reply, batch, produces = 'application/json', status = 200 } = route;
  return {
    summary,
    ...(role === null
      ? { security: [] }
      : { description: `Needs the role \`${role}\` or a higher one.`, 'x-role': role }),
    parameters: parameters(route),
    requestBody: (body ?? uploads) && {
      required: true,
      content: content(uploads ?? 'application/json', body, batch?.body),
    },
    responses: {
      [status]: { description: summary, content: status === 204 ? undefined : content(produces, reply, batch?.reply) },
      // A page that a person opens is refused with a page.
      default: {
        description: 'Problem details',
        content: {
          ...content('application/problem+json', 'Problem', undefined),
          ...(produces === 'text/html' && { [produces]: {} }),
        },
      },
    },
  };
}

/** Only the shapes that a route leads to: a client that is generated from the document gets a type for each. */
function shapesIn(part: unknown, found: Record<string, SchemaObject> = {}): Record<string, SchemaObject> {
  for (const [, name = ''] of JSON.stringify(part).matchAll(/"#\/definitions\/(\w+)"/g)) {
    const shape = SHAPES.definitions[name];
    if (shape && !found[name]) shapesIn((found[name] = shape), found);
  }
  return found;
}

/** The OpenAPI document, made from the same routes and shapes that the guard enforces. */
export function openApiJson(): string {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [...ROUTES, ...PROBER_ROUTES]) {
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = operation(route);
  }
  const document = {
    openapi: '3.1.0',
    info: { title: 'Midwatch', version: version(), license: { name: 'MIT', identifier: 'MIT' } },
    // Relative to this document, so that it holds behind a reverse proxy.
    servers: [{ url: '../..' }],
    security: [{ token: [] }],
    paths,
    components: { schemas: shapesIn(paths), securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
  return JSON.stringify(document).replaceAll('"#/definitions/', '"#/components/schemas/');
}
