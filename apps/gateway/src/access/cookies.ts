import { ForbiddenException } from '@nestjs/common';
import { parse } from 'cookie';
import type { FastifyRequest } from 'fastify';
import { SESSION_HEADER } from '#libs/contracts';

export function sessionIn({ headers }: FastifyRequest, cookieName: string): string | undefined {
  return parse(headers.cookie ?? '')[cookieName];
}

/** SameSite lets another port or subdomain through. No page there can add a header, since the API allows no CORS. */
export function refuseOtherSites({ method, headers }: FastifyRequest): void {
  if (method === 'GET' || method === 'HEAD' || headers[SESSION_HEADER] !== undefined) return;
  throw new ForbiddenException('A session can change something only with the header "Midwatch-Session: 1".');
}
