import type { SchemaObject } from 'ajv';
import { version } from '#libs/platform';
import { ROUTES, type RouteSpec } from './route';
import { SHAPES } from './shapes';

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

/** The OpenAPI document, made from the same routes and shapes that the guard enforces. */
export function openApiJson(): string {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES) {
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = operation(route);
  }
  const document = {
    openapi: '3.1.0',
    info: { title: 'Midwatch', version: version(), license: { name: 'MIT', identifier: 'MIT' } },
    // Relative to this document, so that it holds behind a reverse proxy.
    servers: [{ url: '../..' }],
    security: [{ token: [] }],
    paths,
    components: { schemas: SHAPES.definitions, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
  return JSON.stringify(document).replaceAll('"#/definitions/', '"#/components/schemas/');
}
