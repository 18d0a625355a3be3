import {
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  applyDecorators,
  createParamDecorator,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Role } from '#libs/contracts';

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

/** One route. Its guard and its OpenAPI entry both come from this. Shapes are named after the types in contracts. */
export interface RouteSpec {
  method: Method;
  path: string;
  /** The least role that may call it. Null: it needs no token. */
  role: Role | null;
  summary: string;
  query?: string;
  body?: string;
  /** The media type of a body that the route reads itself, as it arrives. */
  uploads?: string;
  reply?: string;
  /** What it takes and gives when the body is an array. */
  batch?: { body: string; reply: string };
  /** Request headers that it reads, each with its meaning. */
  headers?: Record<string, string>;
  /** Default: JSON. */
  produces?: string;
  status?: number;
  /** It streams or waits for long, so it gives up its client's turn when its handler starts. */
  lasting?: true;
}

export interface Caller {
  /** Absent for the owner's token, which cannot be revoked. */
  token_id?: string;
  name: string;
  role: Role;
}

export type GuardedRequest = FastifyRequest & { caller?: Caller };

export const ROUTE_SPEC = Symbol('route');
export const ROUTES: RouteSpec[] = [];

export function Route(line: `${Method} /${string}`, details: Omit<RouteSpec, 'method' | 'path'>): MethodDecorator {
  const [method, path] = line.split(' ') as [Method, string];
  const spec = { method, path, ...details };
  ROUTES.push(spec);
  return applyDecorators(
    RequestMapping({ path, method: RequestMethod[method] }),
    HttpCode(spec.status ?? 200),
    SetMetadata(ROUTE_SPEC, spec),
  );
}

/** The name of the token that made the request, for the log. */
export const By = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<GuardedRequest>().caller?.name,
);

/** The role of the token that made the request. */
export const CallerRole = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest<GuardedRequest>().caller?.role,
);

/** A query with its `limit` filled in by the guard. */
export type Paged<Query> = Query & { limit: number };
