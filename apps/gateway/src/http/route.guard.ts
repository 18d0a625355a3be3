import {
  ForbiddenException,
  Injectable,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { Refusal, type Role } from '#libs/contracts';
import { refuseOtherSites, sessionIn } from '../access/cookies';
import { Sessions } from '../access/sessions';
import { Tokens } from '../access/tokens';
import { parseBody } from './body';
import { ROUTE_SPEC, type Caller, type GuardedRequest, type RouteSpec } from './route';
import { checkShape } from './shapes';

/** Each role can do all that the ones before it can. */
const ROLES: Role[] = ['read', 'trigger', 'operate', 'admin'];

/** Holds each request to its route's role and shapes. */
@Injectable()
export class RouteGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly tokens: Tokens,
    private readonly sessions: Sessions,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { role, query, body, batch } = this.reflector.get<RouteSpec>(ROUTE_SPEC, context.getHandler());
    const request = context.switchToHttp().getRequest<GuardedRequest>();
    if (role !== null) await this.authorise(request, role);
    if (request.url.includes('%00')) throw new Refusal('invalid', 'The URL has a NUL in it.');
    if (query) checkShape('query', query, request.query);
    if (body) {
      request.body = parseBody(request.body as Buffer | undefined);
      checkShape('body', batch && Array.isArray(request.body) ? batch.body : body, request.body);
    }
    return true;
  }

  private async authorise(request: GuardedRequest, needed: Role): Promise<void> {
    const caller = await this.identify(request);
    if (ROLES.indexOf(caller.role) < ROLES.indexOf(needed)) {
      throw new ForbiddenException(`This needs a token with the role ${needed}. This one has ${caller.role}.`);
    }
    request.caller = caller;
  }

  private async identify(request: GuardedRequest): Promise<Caller> {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (token !== undefined)
      return (
        (await this.tokens.identify(token)) ??
        refuse('That token is unknown or revoked. `midwatch tokens create` makes one.')
      );
    const session =
      sessionIn(request, this.sessions.cookieName) ?? refuse('Send a token, as "Authorization: Bearer TOKEN".');
    refuseOtherSites(request);
    return (
      (await this.sessions.identify(session)) ?? refuse('That session has ended. `midwatch login` prints a new link.')
    );
  }
}

function refuse(detail: string): never {
  throw new UnauthorizedException(detail);
}
