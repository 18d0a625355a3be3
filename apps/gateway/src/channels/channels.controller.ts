import { Controller, Param, Query } from '@nestjs/common';
import { hasMailProvider, mailProvider, send } from '#libs/channels';
import {
  INSTALLATION,
  OWNER_MAIL,
  Refusal,
  type Channel,
  type ChannelPage,
  type ChannelTest,
  type OnCallPage,
  type Page,
  type PageQuery,
  type Settings,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { endsInOutbox, observeChannel, onCall } from '#libs/incidents';
import { uniqueId } from '#libs/platform';
import { pageOf, positionIn } from '#libs/read-models';
import { readSettings } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { listed } from '../definitions/warnings';
import { By, Route, type Paged } from '../http/route';

const TEST_TIMEOUT_MS = 15_000;

@Controller()
export class ChannelsController {
  constructor(
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  @Route('GET /api/v1/channels', {
    role: 'read',
    summary: `Every channel, without its addresses and keys, and ${OWNER_MAIL} last`,
    query: 'PageQuery',
    reply: 'ChannelPage',
  })
  async list(@Query() query: Paged<PageQuery>): Promise<ChannelPage> {
    const settings = await this.log.query(readSettings);
    const outboxOnly = (name: string | null): boolean => endsInOutbox(settings, name, hasMailProvider());
    const channels = Object.entries(settings.channels ?? {}).map(([name, { type }]) => {
      return { name, type, outbox_only: outboxOnly(name) };
    });
    return pageIn([...channels, { name: OWNER_MAIL, type: 'email', outbox_only: outboxOnly(null) }], query);
  }

  @Route('GET /api/v1/rotations', {
    role: 'read',
    summary: 'Who is on call in each rotation',
    query: 'PageQuery',
    reply: 'OnCallPage',
  })
  async rotations(@Query() query: Paged<PageQuery>): Promise<OnCallPage> {
    const { rotations = {} } = await this.log.query(readSettings);
    const now = new Date();
    const all = Object.entries(rotations).map(([name, rotation]) => onCall(name, rotation, now));
    return pageIn(all, query);
  }

  @Route('POST /api/v1/channels/:name/test', {
    role: 'admin',
    summary: `Send a test page, once, to a channel or to ${OWNER_MAIL}`,
    reply: 'ChannelTest',
  })
  async test(@Param('name') name: string, @By() by: string): Promise<ChannelTest> {
    const channel = channelNamed(name, await this.log.query(readSettings));
    const next = name === OWNER_MAIL ? 'Say that it arrived: midwatch channels confirm-mail' : 'Nothing is wrong.';
    const body = { kind: 'page', text: `This is a test of ${name}, from Midwatch.\n${next}`, incident: null } as const;
    const delivery = await send(channel, await this.secrets.lookup(), { id: uniqueId('ntc'), body }, TEST_TIMEOUT_MS);
    const data = { channel: name, outcome: delivery.outcome, by };
    await this.log.record({ type: 'channel.tested', subject: INSTALLATION, data });
    // A test has one try, so it can show that a channel works, but not that it has stopped.
    if (delivery.outcome === 'accepted') await this.log.execute(observeChannel, { channel: name, delivery });
    return { channel: name, ...delivery };
  }

  @Route('POST /api/v1/mail/confirm', { role: 'admin', summary: 'Say that a test mail reached the owner', status: 204 })
  async confirm(@By() by: string): Promise<void> {
    const to = ownerOf(await this.log.query(readSettings));
    if (!hasMailProvider()) {
      throw new Refusal('conflict', 'No mail is sent while MAIL_PROVIDER is not set. Set it, and test again.');
    }
    await this.log.record({
      type: 'mail.confirmed',
      subject: INSTALLATION,
      data: { by, to, provider: mailProvider() },
    });
  }
}

/** The settings' own order is kept, so a cursor counts the items before it. */
function pageIn<Item>(all: Item[], { cursor = '0', limit }: Paged<PageQuery>): Page<Item> {
  const start = positionIn(cursor);
  return pageOf(all.slice(start), limit, () => String(start + limit));
}

function ownerOf({ owner_email }: Settings): string {
  if (owner_email === undefined) throw new Refusal('conflict', 'There is no owner_email. Set it in midwatch.yaml.');
  return owner_email;
}

function channelNamed(name: string, settings: Settings): Channel {
  if (name === OWNER_MAIL) return { type: 'email', to: ownerOf(settings) };
  const channels = new Map(Object.entries(settings.channels ?? {}));
  const channel = channels.get(name);
  if (!channel) {
    throw new Refusal('not_found', `No channel has that name. Use one of ${listed([OWNER_MAIL, ...channels.keys()])}.`);
  }
  return channel;
}
