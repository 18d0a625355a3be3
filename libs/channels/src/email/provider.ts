import type { Delivery } from '#libs/contracts';

export interface Mail {
  /** The notice's. */
  id: string;
  from: { address: string; name: string };
  to: string;
  subject: string;
  text: string;
}

export interface Provider<Key extends string = string> {
  /** The secrets or variables that it needs. */
  keys: readonly Key[];
  send(mail: Mail, settings: Record<Key, string> & { endpoint?: string }, timeoutMs: number): Promise<Delivery>;
}
