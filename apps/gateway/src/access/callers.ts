import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Role } from '#libs/contracts';
import type { Caller } from '../http/route';
import { refuseOtherSites, sessionIn } from './cookies';
import { Claim, Guesses } from './guesses';
import { Sessions } from './sessions';
import { Tokens } from './tokens';

/** Each role can do all that the ones before it can. */
const ROLES: Role[] = ['read', 'trigger', 'operate', 'admin'];

const UNKNOWN = {
  token: 'That token is unknown or revoked. `midwatch tokens create` makes one.',
  session: 'That session has ended. `midwatch login` prints a new link.',
};

interface Credential {
  kind: 'token' | 'session';
  secret: string;
  claim: Claim;
}

/** Finds out who sent a request. */
@Injectable()
export class Callers {
  constructor(
    private readonly tokens: Tokens,
    private readonly sessions: Sessions,
    private readonly guesses: Guesses,
  ) {}

  credentialIn(request: FastifyRequest, address: string): Credential | undefined {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const secret = token ?? sessionIn(request, this.sessions.cookieName);
    if (secret === undefined) return undefined;
    return { kind: token === undefined ? 'session' : 'token', secret, claim: new Claim(address, secret) };
  }

  async identify(request: FastifyRequest, credential: Credential | undefined): Promise<Caller> {
    if (!credential) throw new UnauthorizedException('Send a token, as "Authorization: Bearer TOKEN".');
    const { kind, secret, claim } = credential;
    if (kind === 'session') refuseOtherSites(request);
    const store = kind === 'token' ? this.tokens : this.sessions;
    const caller = await this.guesses.judge(claim, () => store.identify(secret));
    if (!caller) throw new UnauthorizedException(UNKNOWN[kind]);
    return caller;
  }
}

export function requireRole(caller: Caller | undefined, needed: Role): void {
  if (caller && ROLES.indexOf(caller.role) >= ROLES.indexOf(needed)) return;
  throw new ForbiddenException(`This needs a token with the role ${needed}. This one has ${caller?.role ?? 'none'}.`);
}
