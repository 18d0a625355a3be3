import { Body, Controller, Req, Res, UnauthorizedException } from '@nestjs/common';
import { serialize } from 'cookie';
import type { FastifyReply } from 'fastify';
import type { LoginLink, LoginRequest, Session } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { readSettings } from '#libs/runs';
import { Route, type Caller, type GuardedRequest } from '../http/route';
import { addressOf } from './address';
import { refuseOtherSites, sessionIn } from './cookies';
import { Claim, Guesses } from './guesses';
import { LIFETIME_SECONDS, Sessions } from './sessions';
import { Tokens } from './tokens';

@Controller()
export class SessionsController {
  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly sessions: Sessions,
    private readonly tokens: Tokens,
    private readonly guesses: Guesses,
  ) {}

  @Route('POST /api/v1/login-links', {
    role: 'read',
    summary: "Make a link that logs in to the dashboard once, with this token's role",
    reply: 'LoginLink',
    status: 201,
  })
  async link(@Req() { caller }: GuardedRequest): Promise<LoginLink> {
    const { public_url = this.installation.gatewayUrl } = await this.log.query(readSettings);
    const expires_at = new Date(Date.now() + LIFETIME_SECONDS.link * 1000).toISOString();
    // After the #, the code reaches no proxy's log, and no chat preview uses it up.
    return { url: `${public_url}/login#${await this.sessions.open('link', caller as Caller)}`, expires_at };
  }

  @Route('POST /api/v1/session', {
    role: null,
    summary: 'Log in, for a session cookie',
    body: 'LoginRequest',
    headers: { 'Midwatch-Session': 'Any value. It is required.' },
    reply: 'Session',
    status: 201,
  })
  async logIn(
    @Body() { secret }: LoginRequest,
    @Req() request: GuardedRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    refuseOtherSites(request);
    const given = secret.trim();
    const caller = await this.guesses.judge(
      new Claim(addressOf(request), given),
      async () => (await this.tokens.identify(given)) ?? this.sessions.redeem(given),
    );
    if (!caller) {
      throw new UnauthorizedException(
        'That link is used or expired, or that token is unknown. `midwatch login` prints a new link.',
      );
    }
    this.setCookie(request, reply, await this.sessions.open('session', caller), LIFETIME_SECONDS.session);
    return { name: caller.name, role: caller.role };
  }

  @Route('GET /api/v1/session', { role: 'read', summary: 'Who is calling', reply: 'Session' })
  whoAmI(@Req() { caller }: GuardedRequest): Session {
    const { name, role } = caller as Caller;
    return { name, role };
  }

  @Route('DELETE /api/v1/session', { role: 'read', summary: 'Log out', status: 204 })
  async logOut(@Req() request: GuardedRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    await this.sessions.close(sessionIn(request, this.sessions.cookieName) ?? '');
    this.setCookie(request, reply, '', 0);
  }

  /** With no path, the cookie belongs to the API's folder, wherever a reverse proxy has put that. */
  private setCookie({ headers }: GuardedRequest, reply: FastifyReply, value: string, maxAge: number): void {
    const secure = headers.origin?.startsWith('https:');
    void reply.header(
      'set-cookie',
      serialize(this.sessions.cookieName, value, { httpOnly: true, sameSite: 'strict', secure, maxAge }),
    );
  }
}
