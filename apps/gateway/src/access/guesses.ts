import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '#libs/contracts';
import { RateLimit } from '#libs/platform';
import type { Caller } from '../http/route';
import { TooMany } from '../http/too-many';

const REMEMBERED = 10_000;

/** A token, a session or a link's code, as one address presents it. */
export class Claim {
  readonly digest: string;
  readonly key: string;

  constructor(
    readonly address: string,
    secret: string,
  ) {
    this.digest = createHash('sha256').update(secret).digest('base64');
    this.key = `${address} ${this.digest}`;
  }
}

/**
 * Limits what an address may get wrong. Past the limit a right guess is refused like a wrong one, but what has worked
 * from there before goes on working: behind a proxy, a guesser and the owner may share an address.
 */
@Injectable()
export class Guesses {
  private readonly failures = new RateLimit(LIMITS.failedLoginsPerMinute);
  private readonly proven = new LRUCache<string, true>({ max: REMEMBERED });

  isProven({ key }: Claim): boolean {
    return this.proven.has(key);
  }

  async judge(claim: Claim, identify: () => Promise<Caller | undefined>): Promise<Caller | undefined> {
    const { failures } = this;
    const { key, address } = claim;
    if (!this.isProven(claim) && Math.max(failures.countOf(key), failures.countOf(address)) >= failures.perMinute) {
      const limit = `An address may fail to log in, or send a wrong token, at most ${failures.perMinute} times a minute.`;
      throw new TooMany(limit, failures.secondsLeft());
    }
    const caller = await identify();
    if (caller) {
      this.proven.set(key, true);
      return caller;
    }
    this.proven.delete(key);
    // A script that repeats a revoked token guesses nothing, and must not shut out its neighbours.
    if (failures.countOf(key) === 0) failures.admits(address);
    failures.admits(key);
    return undefined;
  }
}
