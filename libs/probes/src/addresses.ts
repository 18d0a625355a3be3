import { fromByteArray, parse, parseCIDR, type IPv6 } from 'ipaddr.js';

/** From the least guarded to the most. */
const REACHES = ['public', 'private', 'forbidden'] as const;
type Reach = (typeof REACHES)[number];

const FORBIDDEN_RANGES = new Set(['linkLocal', 'multicast', 'broadcast']);
/** Clouds' metadata services that are not link-local. */
const METADATA = new Set(['100.100.100.200', 'fd00:ec2::254']);
/** These are only as private as the IPv4 address inside them. */
const CARRIER_RANGES = new Set(['ipv4Mapped', 'rfc6145', 'rfc6052', '6to4', 'teredo']);
const GLOBAL_UNICAST = parseCIDR('2000::/3');
const LOCAL_NAT64 = parseCIDR('64:ff9b:1::/48');

const LAST = [12, 13, 14, 15];
/** Each prefix that carries an IPv4 address, and the bytes that hold it. */
const CARRIERS = (
  [
    ['::ffff:0:0/96', LAST],
    ['::ffff:0:0:0/96', LAST],
    ['::/96', LAST],
    ['64:ff9b::/96', LAST],
    ['2002::/16', [2, 3, 4, 5]],
    ['2001::/32', [4, 5, 6, 7]],
    // A site's own NAT64 prefix may be 48, 56, 64 or 96 bits long.
    ['64:ff9b:1::/48', [6, 7, 9, 10]],
    ['64:ff9b:1::/48', [7, 9, 10, 11]],
    ['64:ff9b:1::/48', [9, 10, 11, 12]],
    ['64:ff9b:1::/48', LAST],
  ] as [string, number[]][]
).map(([prefix, places]) => ({ prefix: parseCIDR(prefix), places }));

function carriedBy(address: IPv6): string[] {
  const bytes = address.toByteArray();
  const at = (places: number[]): number[] => places.map((place) => bytes[place] as number);
  const carried = CARRIERS.filter(({ prefix }) => address.match(prefix)).map(({ places }) => at(places));
  if (address.range() === 'teredo') carried.push(at(LAST).map((byte) => byte ^ 0xff));
  const isIsatap = ((address.parts[4] as number) & ~0x300) === 0 && address.parts[5] === 0x5efe;
  if (isIsatap) carried.push(at(LAST));
  return carried.map((four) => fromByteArray(four).toString());
}

function judge(text: string): Reach {
  const address = parse(text.replace(/%.*/, ''));
  const range = address.range();
  if (FORBIDDEN_RANGES.has(range) || METADATA.has(address.toString())) return 'forbidden';
  if (!('parts' in address)) return range === 'unicast' ? 'public' : 'private';
  const isPublic = CARRIER_RANGES.has(range)
    ? !address.match(LOCAL_NAT64)
    : range === 'unicast' && address.match(GLOBAL_UNICAST);
  const reaches = [isPublic ? 'public' : 'private', ...carriedBy(address).map(judge)];
  return REACHES.findLast((reach) => reaches.includes(reach)) as Reach;
}

/** Judging an address costs a tenth of a whole check. */
const judged = new Map<string, Reach>();
const MOST_JUDGED = 20_000;

/** Why a prober may not connect to an address, if it may not. */
export function objectionTo(address: string, allowPrivate: boolean): string | undefined {
  let reach = judged.get(address);
  if (!reach) {
    if (judged.size >= MOST_JUDGED) judged.clear();
    judged.set(address, (reach = judge(address)));
  }
  if (reach === 'forbidden') return `refused ${address}: link-local, metadata and multicast addresses are never probed`;
  if (reach === 'private' && !allowPrivate) {
    return `refused ${address}: it is a private address, and this prober lacks MIDWATCH_ALLOW_PRIVATE=1`;
  }
  return undefined;
}
