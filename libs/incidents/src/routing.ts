// Who gets a notice. A null channel is the owner's mail.
import { CHANNEL_TRAITS, type Channel, type Settings } from '#libs/contracts';
import { callOrder } from './rotation';
import type { Subject } from './subject';

/** What decisions need to know of the process that makes them. */
export interface Surroundings {
  /** The base of links while `public_url` is not set. */
  gatewayUrl: string;
  hasMail: boolean;
  repeatMs: number;
  /** Notices that follow one another within this time go out as one. */
  groupMs: number;
}

export interface Route {
  /** In the order of escalation, and never empty. */
  channels: (string | null)[];
  escalateMs?: number;
}

function own<Value>(map: Record<string, Value> | undefined, name: string | null | undefined): Value | undefined {
  return map && typeof name === 'string' && Object.hasOwn(map, name) ? map[name] : undefined;
}

export function channelNamed(settings: Settings, name: string | null): Channel | undefined {
  return own(settings.channels, name);
}

export function isDefined(settings: Settings, name: string): boolean {
  return (own(settings.rotations, name) ?? own(settings.channels, name)) !== undefined;
}

/** A name that is not defined leads to the owner, so that no page vanishes. */
export function routeTo(settings: Settings, name: string | undefined, now: Date): Route {
  const rotation = own(settings.rotations, name);
  const names = rotation ? callOrder(rotation, now) : [name ?? null];
  return {
    channels: [...new Set(names.map((member) => (channelNamed(settings, member) ? member : null)))],
    escalateMs: rotation?.escalate_after === undefined ? undefined : rotation.escalate_after * 1000,
  };
}

/** The channel or rotation that a subject's pages are meant for. An `owner` is often only a person's or a team's name. */
export function pagedName(settings: Settings, definition: Subject | undefined): string | undefined {
  const owner = definition?.owner;
  return definition?.alerts.page ?? (owner !== undefined && isDefined(settings, owner) ? owner : settings.page_channel);
}

export function pageRoute(settings: Settings, definition: Subject | undefined, now: Date): Route {
  return routeTo(settings, pagedName(settings, definition), now);
}

export function digestChannel(settings: Settings, now: Date): string | null {
  return routeTo(settings, settings.digest_channel, now).channels[0] ?? null;
}

export function traitsOf(settings: Settings, name: string | null): (typeof CHANNEL_TRAITS)[Channel['type']] {
  return CHANNEL_TRAITS[channelNamed(settings, name)?.type ?? 'email'];
}

/** Whether what is sent there is only kept in the local outbox. */
export function endsInOutbox(settings: Settings, name: string | null, hasMail: boolean): boolean {
  if (name === null) return !hasMail || settings.owner_email === undefined;
  return !hasMail && channelNamed(settings, name)?.type === 'email';
}

export function baseUrlOf(settings: Settings, gatewayUrl: string): string {
  return (settings.public_url ?? gatewayUrl).replace(/\/+$/, '');
}
