import { Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal, type BadgeQuery } from '#libs/contracts';
import { Outage } from '#libs/event-log';
import { Route } from '../http/route';
import { badge } from './badge';
import { Board } from './board';
import { UNAVAILABLE_PAGE } from './page';
import { PAGE_POLICY } from './style';

/** What anyone may see, with no token. */
@Controller()
export class StatusPageController {
  constructor(private readonly board: Board) {}

  @Route('GET /status', {
    role: null,
    summary: 'The status page of public monitors and runners',
    produces: 'text/html',
  })
  async page(@Res() reply: FastifyReply): Promise<void> {
    const view = await this.board.view();
    this.label(reply, 'text/html', PAGE_POLICY);
    if (view) void reply.send(view.page);
    else void reply.status(503).header('cache-control', 'no-store').send(UNAVAILABLE_PAGE);
  }

  @Route('GET /status/:kind/:badge', {
    role: null,
    summary: 'A badge: /status/monitors/NAME.svg or /status/runners/NAME.svg',
    query: 'BadgeQuery',
    produces: 'image/svg+xml',
  })
  async badge(
    @Param() path: { kind: string; badge: string },
    @Query() { uptime }: BadgeQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const view = await this.board.view();
    if (!view) throw new Outage('The status cannot be read just now. Try again shortly.');
    const subject = view.badges.get(`${path.kind}/${path.badge}`.toLowerCase());
    // A private name gets the same answer as an unknown one.
    if (!subject) throw new Refusal('not_found', 'There is no such badge. /status links to each one.');
    this.label(reply, 'image/svg+xml', "default-src 'none'");
    void reply.send(badge(subject, uptime));
  }

  private label(reply: FastifyReply, type: string, policy: string): void {
    void reply.headers({
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': policy,
      'cache-control': `public, max-age=${Math.floor(this.board.cacheMs / 1000)}`,
      'x-content-type-options': 'nosniff',
    });
  }
}
