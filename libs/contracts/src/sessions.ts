import type { Role } from './events';

/** Who is calling. */
export interface Session {
  /** What the log calls them. */
  name: string;
  role: Role;
}

export interface LoginLink {
  /** Good for one login. */
  url: string;
  expires_at: string;
}

export interface LoginRequest {
  /**
   * A token, or the code at the end of a login link.
   * @maxLength 1000
   */
  secret: string;
}

/** A request that a session's cookie vouches for must have this header, unless it only reads. Other sites cannot add one. */
export const SESSION_HEADER = 'midwatch-session';
