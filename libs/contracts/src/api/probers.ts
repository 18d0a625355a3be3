import type { Page } from './pages';

export interface ProberRequest {
  /** @pattern ^[A-Za-z0-9][A-Za-z0-9 _.-]{0,62}$ */
  network_label: string;
}

export interface Prober {
  prober_id: string;
  network_label: string;
  status: 'created' | 'enrolled' | 'revoked';
  created_at: string;
  last_contact_at: string | null;
  /** It is not revoked, and its last contact is not stale. */
  in_contact: boolean;
}

export interface ProberPage extends Page<Prober> {
  /** The networks that have a prober in contact, in the whole installation. */
  vantages: string[];
}

export interface NewProber extends Prober {
  /** Shown this once. */
  key: string;
}
