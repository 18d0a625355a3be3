import { createHmac } from 'node:crypto';

const MASK = '***';
const ANY_UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** The part of a UUID before its last group. */
const HEAD_CHARS = 24;

/** The secret parts of ping URLs. They derive from the installation's secret, so they are stored nowhere. */
export class PingAddresses {
  /** It pings any external job by name. */
  readonly key: string;

  constructor(private readonly secret: string) {
    this.key = this.digest('key', '').slice(0, 32);
  }

  /** Shaped as a version 4 UUID. Its last group signs the rest, so a stranger's guess is refused without a search. */
  uuidOf(runner: string): string {
    const hex = this.digest('runner', runner);
    return this.signed(`${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-`);
  }

  /** Whether this installation gives that UUID to some name. */
  isOwn(uuid: string): boolean {
    return this.same(uuid, this.signed(uuid.slice(0, HEAD_CHARS)));
  }

  isKey(key: string): boolean {
    return this.same(key, this.key);
  }

  urls(base: string, runner: string): { ping_url: string; ping_slug_url: string } {
    const root = `${base.replace(/\/$/, '')}/ping`;
    return { ping_url: `${root}/${this.uuidOf(runner)}`, ping_slug_url: `${root}/${this.key}/${runner}` };
  }

  /** Hides the key and every job's UUID, in any letter case, and this runner's without its hyphens too. */
  mask(text: string, runner: string): string {
    const known = new RegExp(`${this.key}|${this.uuidOf(runner).replaceAll('-', '-?')}`, 'gi');
    return text.replace(known, MASK).replace(ANY_UUID, (uuid) => (this.isOwn(uuid.toLowerCase()) ? MASK : uuid));
  }

  private signed(head: string): string {
    return head + this.digest('signature', head).slice(0, 12);
  }

  /** It compares digests, so the time that it takes says nothing of the secret. */
  private same(given: string, expected: string): boolean {
    return this.digest('comparison', given) === this.digest('comparison', expected);
  }

  private digest(purpose: string, text: string): string {
    return createHmac('sha256', this.secret).update(`ping ${purpose} ${text}`).digest('hex');
  }
}
