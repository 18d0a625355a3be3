import { escapeForSlack, messageOf, type WatchNotice } from '#libs/contracts';
import type { Logger } from '#libs/platform';
import { post } from './post';
import type { Settings } from './settings';

/** Resolves once the notice is accepted. */
type Deliver = (notice: WatchNotice, stop: AbortSignal) => Promise<void>;

type Watcher = Pick<Settings, 'id' | 'label' | 'origin' | 'watch'>;

/** Tells one destination when the control plane is out of reach, and when it is back. */
export class Watch {
  private lostAt: number | undefined;
  /** When a notice of this loss was last accepted. */
  private toldAt: number | undefined;
  private owed: WatchNotice | undefined;
  private sending = false;

  constructor(
    private readonly watcher: Watcher,
    private readonly deliver: Deliver,
    private readonly logger: Pick<Logger, 'warn'>,
  ) {}

  /** Takes each poll's result: why it failed, or nothing. */
  async polled(failure: string | undefined, now: number, stop: AbortSignal): Promise<void> {
    if (failure !== undefined) this.lostAt ??= now;
    if (this.sending) return;
    this.sending = true;
    try {
      await (failure === undefined ? this.inContact(now, stop) : this.outOfContact(failure, now, stop));
    } catch (error) {
      if (!stop.aborted) this.logger.warn(`A notice was not accepted, and will be tried again: ${messageOf(error)}`);
    }
    this.sending = false;
  }

  private async outOfContact(failure: string, now: number, stop: AbortSignal): Promise<void> {
    const { origin, watch } = this.watcher;
    const lostAt = this.lostAt ?? now;
    if (now < (this.toldAt === undefined ? lostAt + watch.afterMs : this.toldAt + watch.repeatMs)) return;
    const text = `cannot reach Midwatch at ${origin} (${failure}). Until it is back, Midwatch may page nobody.`;
    await this.deliver(this.notice('control_plane.lost', lostAt, now, text), stop);
    this.toldAt = now;
    // That it was back for a while is no longer news.
    this.owed = undefined;
  }

  private async inContact(now: number, stop: AbortSignal): Promise<void> {
    if (this.toldAt !== undefined) {
      const text = `is back in contact with Midwatch at ${this.watcher.origin}.`;
      this.owed = this.notice('control_plane.back', this.lostAt ?? now, now, text);
    }
    this.lostAt = this.toldAt = undefined;
    if (!this.owed) return;
    await this.deliver(this.owed, stop);
    this.owed = undefined;
  }

  private notice(type: WatchNotice['type'], lostAt: number, now: number, news: string): WatchNotice {
    const { id, label, origin } = this.watcher;
    const since = new Date(lostAt).toISOString();
    return {
      type,
      timestamp: new Date(now).toISOString(),
      text: `The prober ${id}${label ? ` on ${label}` : ''} ${news} Contact was lost at ${since}.`,
      data: { prober_id: id, network_label: label ?? null, control_origin: origin, since },
    };
  }
}

function poster(url: URL, bodyOf: (notice: WatchNotice) => object): Deliver {
  return async (notice, stop) => {
    const { status } = await post(url, JSON.stringify(bodyOf(notice)), {}, stop);
    if (status >= 300) throw new Error(`${url.host} answered ${status}`);
  };
}

function forSlack({ text }: WatchNotice): object {
  return { text: escapeForSlack(text) };
}

/** One for each destination, so that neither is told twice because the other failed. */
export function watchesOf(watcher: Watcher, logger: Logger): Watch[] {
  const { webhook, slack } = watcher.watch;
  const destinations = [webhook && poster(webhook, (notice) => notice), slack && poster(slack, forSlack)];
  return destinations.flatMap((deliver) => (deliver ? [new Watch(watcher, deliver, logger)] : []));
}
