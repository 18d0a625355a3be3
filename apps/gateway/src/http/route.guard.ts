import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { Refusal } from '#libs/contracts';
import { requireRole } from '../access/callers';
import { parseBody } from './body';
import { ROUTE_SPEC, type GuardedRequest, type RouteSpec } from './route';
import { checkShape } from './shapes';

/** Holds each request to its route's role and shapes. The entrance has found its caller. */
@Injectable()
export class RouteGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext): boolean {
    const { role, query, body, batch } = this.reflector.get<RouteSpec>(ROUTE_SPEC, context.getHandler());
    const request = context.switchToHttp().getRequest<GuardedRequest>();
    if (role !== null) requireRole(request.caller, role);
    if (request.url.includes('%00')) throw new Refusal('invalid', 'The URL has a NUL in it.');
    if (query) checkShape('query', query, request.query);
    if (body) {
      request.body = parseBody(request.body as Buffer | undefined);
      checkShape('body', batch && Array.isArray(request.body) ? batch.body : body, request.body);
    }
    return true;
  }
}
