import {
  INSTALLATION,
  LOCAL_NETWORK,
  LOCAL_PROBER,
  NO_IDS,
  Refusal,
  type NewEvent,
  type Prober,
  type Read,
  type StreamKind,
} from '#libs/contracts';

export const PROBER_ID = /^[\w-]{1,64}$/;

export type ProberStanding = Pick<Prober, 'network_label' | 'status' | 'created_at'>;

/** By id. The local prober has no state until its first poll. */
export const proberStream: StreamKind<ProberStanding | null> = {
  name: 'prober',
  initial: null,
  idsOf: (event) =>
    event.type === 'prober.created' || event.type === 'prober.enrolled' || event.type === 'prober.revoked'
      ? [event.data.prober_id]
      : NO_IDS,
  evolve(prober, event) {
    if (event.type === 'prober.created')
      return { network_label: event.data.network_label, status: 'created', created_at: event.time };
    const status = event.type === 'prober.enrolled' ? 'enrolled' : 'revoked';
    return { network_label: LOCAL_NETWORK, created_at: event.time, ...prober, status };
  },
};

/** The name under which a prober's last signed contact is kept. */
export const proberContact = (id: string): string => `prober/${id}`;

/** Two spellings of one label must not pass for two networks that agree. */
export function networkOf({ network_label }: Pick<Prober, 'network_label'>): string {
  return network_label.trim().replace(/ +/g, ' ').toLowerCase();
}

export function proberOf(read: Read, id: string): Omit<ProberStanding, 'created_at'> | null {
  const prober = PROBER_ID.test(id) ? read(proberStream, id) : null;
  return prober ?? (id === LOCAL_PROBER ? { network_label: LOCAL_NETWORK, status: 'created' } : null);
}

/** Its signature was right, but it is revoked, or not of this installation. */
export class UnwelcomeProber extends Refusal {
  constructor() {
    super('not_found', 'This prober is revoked or unknown. Make another with `midwatch probers add --network LABEL`.');
  }
}

export function requireProber(read: Read, id: string): Omit<ProberStanding, 'created_at'> {
  const prober = proberOf(read, id);
  if (!prober || prober.status === 'revoked') throw new UnwelcomeProber();
  return prober;
}

export function createProber(_: Read, data: { prober_id: string; network_label: string; by: string }): NewEvent[] {
  return [{ type: 'prober.created', subject: INSTALLATION, data }];
}

export function enrolProber(read: Read, { prober_id }: { prober_id: string }): NewEvent[] {
  if (requireProber(read, prober_id).status === 'enrolled') return [];
  return [{ type: 'prober.enrolled', subject: INSTALLATION, data: { prober_id } }];
}

export function revokeProber(read: Read, data: { prober_id: string; by: string }): NewEvent[] {
  if (data.prober_id === LOCAL_PROBER)
    throw new Refusal('conflict', 'The local prober cannot be revoked. Assign its probes to another prober instead.');
  const prober = proberOf(read, data.prober_id);
  if (!prober) throw new Refusal('not_found', 'No prober has that id. `midwatch probers` lists them.');
  return prober.status === 'revoked' ? [] : [{ type: 'prober.revoked', subject: INSTALLATION, data }];
}
