import { isIPv6 } from 'node:net';
import type { FastifyRequest } from 'fastify';
import { IPv6, isValid, isValidCIDR } from 'ipaddr.js';
import { Refusal } from '#libs/contracts';

/** The proxies whose `X-Forwarded-For` is believed. */
export function trustedProxies(): string[] {
  const proxies = process.env.MIDWATCH_TRUSTED_PROXIES?.match(/[^\s,]+/g) ?? [];
  const wrong = proxies.find((proxy) => !isValid(proxy) && !isValidCIDR(proxy));
  if (wrong === undefined) return proxies;
  throw new Refusal(
    'invalid',
    `MIDWATCH_TRUSTED_PROXIES has "${wrong}". Set it to addresses or ranges, such as 127.0.0.1,10.0.0.0/8.`,
  );
}

/** Where a request comes from. One IPv6 host commonly holds a whole /64, so that counts as one address. */
export function addressOf({ ip }: Pick<FastifyRequest, 'ip'>): string {
  if (!isIPv6(ip) || !IPv6.isValid(ip)) return ip;
  const address = IPv6.parse(ip);
  return address.isIPv4MappedAddress() ? address.toIPv4Address().toString() : address.parts.slice(0, 4).join(':');
}
