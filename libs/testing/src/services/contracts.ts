// What other companies document of their services. Each contract throws at a request that its service would refuse.
import assert from 'node:assert/strict';
import type { IncomingHttpHeaders } from 'node:http';
import Ajv from 'ajv';
import { Webhook } from 'standardwebhooks';

/** In every key, token and secret URL. */
export const SERVICE_SECRET = 'T0PSECRET0';
const SIGNING_SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

export interface ServiceRequest {
  url: URL;
  headers: IncomingHttpHeaders;
  raw: string;
}

/** What a person would see. */
export interface Shown {
  text: string;
  subject?: string;
  to?: string;
}

interface Contract {
  /** The channel that reaches the service at `origin`. */
  channel(origin: string): Record<string, string>;
  /** For a mail provider: its variables. */
  env?: Record<string, string>;
  take(request: ServiceRequest): Shown;
  success: [status: number, reply: unknown];
}

const ajv = new Ajv({ strict: false });
const text = (maxLength = 5_000_000): object => ({ type: 'string', minLength: 1, maxLength });
const line = (maxLength: number): object => ({ ...text(maxLength), pattern: '^[^\\r\\n]*$' });
const list = (items: object, maxItems: number): object => ({ type: 'array', items, minItems: 1, maxItems });
const shape = (required: object, optional: object = {}): object => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
});
const address = { type: 'string', pattern: '^[^\\s<>]+@[^\\s<>]+$' };
const anything = {};

function bodyAt<Body>({ url, headers, raw }: ServiceRequest, path: string, schema: object): Body {
  assert.equal(url.pathname, path);
  assert.equal(headers['content-type'], 'application/json');
  const body: unknown = JSON.parse(raw);
  assert(ajv.validate(schema, body), ajv.errorsText());
  return body as Body;
}

function authorised(request: ServiceRequest): ServiceRequest {
  assert.equal(request.headers.authorization, `Bearer ${SERVICE_SECRET}`);
  return request;
}

const webhook: Contract = {
  channel: (origin) => ({ type: 'webhook', url: `${origin}/hook/${SERVICE_SECRET}`, secret: SIGNING_SECRET }),
  take: ({ raw, headers }) => new Webhook(SIGNING_SECRET).verify(raw, headers as Record<string, string>) as Shown,
  success: [200, ''],
};

const pagerduty: Contract = {
  channel: (endpoint) => ({ type: 'pagerduty', routing_key: SERVICE_SECRET, endpoint }),
  take(request) {
    assert(Buffer.byteLength(request.raw) <= 512_000);
    const routing_key = { const: SERVICE_SECRET };
    const links = { type: 'array', items: shape({ href: text(), text: text() }) };
    const about = { summary: text(1024), source: text(), custom_details: anything };
    const severity = { enum: ['critical', 'error', 'warning', 'info'] };
    const alert = (actions: string[], keys = {}): object =>
      shape({ routing_key, event_action: { enum: actions }, dedup_key: text(255), ...keys }, { links });
    const trigger = alert(['trigger'], { payload: shape({ ...about, severity }, { class: text() }) });
    type Event = { payload?: { summary: string; custom_details: Shown } };
    const { payload } = request.url.pathname.includes('change')
      ? bodyAt<Event>(request, '/v2/change/enqueue', shape({ routing_key, payload: shape(about) }, { links }))
      : bodyAt<Event>(request, '/v2/enqueue', { anyOf: [trigger, alert(['acknowledge', 'resolve'])] });
    return { text: payload?.custom_details.text ?? '', subject: payload?.summary };
  },
  success: [202, { status: 'success', message: 'Event processed' }],
};

const slack: Contract = {
  channel: (origin) => ({ type: 'slack', url: `${origin}/services/T1/B1/${SERVICE_SECRET}` }),
  take(request) {
    const content = shape({ type: anything, text: text(3000) }, { emoji: anything, verbatim: anything });
    const blocks = list(shape({ type: { const: 'section' }, text: content }), 50);
    const flags = { mrkdwn: anything, unfurl_links: anything, unfurl_media: anything };
    const schema = shape({ text: text(40_000), blocks }, flags);
    type Message = { text: string; blocks: { text: { type: string; text: string } }[] };
    const message = bodyAt<Message>(request, `/services/T1/B1/${SERVICE_SECRET}`, schema);
    const plain = message.blocks.flatMap(({ text }) => (text.type === 'plain_text' ? [text.text] : [])).join('\n');
    assert.doesNotMatch(message.text + plain, /[<>]|&(?!amp;|lt;|gt;)/);
    return { text: plain.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&') };
  },
  success: [200, 'ok'],
};

const discord: Contract = {
  channel: (origin) => ({ type: 'discord', url: `${origin}/api/webhooks/1/${SERVICE_SECRET}` }),
  take(request) {
    const schema = shape({ content: text(2000) }, { allowed_mentions: anything, flags: { enum: [4, 4096, 4100] } });
    const { content } = bodyAt<{ content: string }>(request, `/api/webhooks/1/${SERVICE_SECRET}`, schema);
    // The first fence after its opening closes a code block.
    return { text: content.replace(/^```\n([^]*?)\n?```/, '$1').replaceAll('\u200B', '') };
  },
  success: [200, { id: '1' }],
};

const telegram: Contract = {
  channel: (endpoint) => ({ type: 'telegram', token: `123:${SERVICE_SECRET}`, chat_id: '-100', endpoint }),
  take(request) {
    const entities = list(shape({ type: text(), offset: { minimum: 0 }, length: { minimum: 1 } }), 100);
    const schema = shape({ chat_id: { const: '-100' }, text: text() }, { entities, link_preview_options: anything });
    type Message = Shown & { entities?: { offset: number; length: number }[] };
    const message = bodyAt<Message>(request, `/bot123:${SERVICE_SECRET}/sendMessage`, schema);
    assert(message.text.length <= 4096 && message.text.isWellFormed());
    for (const { offset, length } of message.entities ?? []) assert(offset + length <= message.text.length);
    return { text: message.text };
  },
  success: [200, { ok: true, result: { message_id: 1 } }],
};

const ntfy: Contract = {
  channel: (endpoint) => ({ type: 'ntfy', topic: `ops-${SERVICE_SECRET}`, token: SERVICE_SECRET, endpoint }),
  take(request) {
    const optional = { title: text(), priority: { enum: [1, 2, 3, 4, 5] }, click: text() };
    const schema = shape({ topic: { pattern: '^[-_A-Za-z0-9]{1,64}$' }, message: text() }, optional);
    const { message, title } = bodyAt<{ message: string; title?: string }>(authorised(request), '/', schema);
    assert(Buffer.byteLength(message) < 4096);
    return { text: message, subject: title };
  },
  success: [200, { id: '1', event: 'message' }],
};

export const mailChannel = (): Record<string, string> => ({ type: 'email', to: 'ops@example.org' });

const resend: Contract = {
  channel: mailChannel,
  env: { MAIL_PROVIDER_API_KEY: SERVICE_SECRET },
  take(request) {
    assert(request.headers['user-agent']);
    assert.match(String(request.headers['idempotency-key']), /^.{1,256}$/);
    const schema = shape({ from: line(998), to: list(address, 50), subject: line(998), text: text() });
    const mail = bodyAt<Omit<Shown, 'to'> & { to: string[] }>(authorised(request), '/emails', schema);
    return { text: mail.text, subject: mail.subject, to: mail.to.join() };
  },
  success: [200, { id: '1' }],
};

const sendgrid: Contract = {
  channel: mailChannel,
  env: { SENDGRID_API_KEY: SERVICE_SECRET },
  take(request) {
    const person = shape({ email: address }, { name: line(998) });
    const personalizations = list(shape({ to: list(person, 1000) }), 1000);
    const content = list(shape({ type: { const: 'text/plain' }, value: text() }), 1);
    const schema = shape({ personalizations, from: person, subject: line(998), content, tracking_settings: anything });
    type Mail = { personalizations: [{ to: [{ email: string }] }]; subject: string; content: [{ value: string }] };
    const mail = bodyAt<Mail>(authorised(request), '/v3/mail/send', schema);
    return { text: mail.content[0].value, subject: mail.subject, to: mail.personalizations[0].to[0].email };
  },
  success: [202, ''],
};

const cloudflare: Contract = {
  channel: mailChannel,
  env: { CLOUDFLARE_MAIL_API_KEY: SERVICE_SECRET, MAIL_ACCOUNT_ID: 'a1' },
  take(request) {
    const schema = shape({ from: shape({ address, name: line(998) }), to: address, subject: line(998), text: text() });
    return bodyAt<Shown>(authorised(request), '/client/v4/accounts/a1/email/sending/send', schema);
  },
  success: [200, { success: true, errors: [], result: { delivered: ['ops@example.org'], queued: [] } }],
};

export const CONTRACTS = { webhook, pagerduty, slack, discord, telegram, ntfy, resend, sendgrid, cloudflare };
