import type { Role } from '../events';
import type { Page } from './pages';

export interface SecretValue {
  /** @minLength 1 */
  value: string;
}

export interface Secret {
  name: string;
  updated_at: string;
}

export type SecretPage = Page<Secret>;

export interface TokenRequest {
  role: Role;
  /**
   * What the log calls its holder. Default: its id.
   * @pattern ^[A-Za-z0-9 _.@-]{1,63}$
   */
  name?: string;
}

export interface Token {
  token_id: string;
  name: string;
  role: Role;
  created_at: string;
}

export type TokenPage = Page<Token>;

export interface NewToken extends Token {
  /** Shown this once. */
  token: string;
}
