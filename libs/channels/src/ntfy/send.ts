import type { Delivery, NoticeKind, NtfyChannel } from '#libs/contracts';
import { post } from '../post';
import { refused, type Outgoing } from '../sender';
import { fit, headline, withoutLinks } from '../text';

/** At 4,096, ntfy makes an attachment of it. */
const MESSAGE_BYTES = 4000;
const DAILY_QUOTA_SPENT = 42908;
const PRIORITIES: Record<NoticeKind, number> = { page: 5, resolved: 3, acknowledged: 2, log: 2, digest: 2 };

/** Published as JSON, so that no text is ever in a header. */
export function send(
  { topic, token, endpoint = 'https://ntfy.sh' }: NtfyChannel,
  { body }: Outgoing,
  timeoutMs: number,
): Promise<Delivery> {
  const message = fit(body.text, MESSAGE_BYTES, (text) => Buffer.byteLength(JSON.stringify(text)));
  const click = withoutLinks(message).links.at(-1)?.url;
  return post<{ code?: unknown }>(
    {
      url: endpoint,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: JSON.stringify({ topic, message, title: headline(body), priority: PRIORITIES[body.kind], click }),
      refine: (delivery, reply) => (reply?.code === DAILY_QUOTA_SPENT ? refused('its daily quota is spent') : delivery),
    },
    timeoutMs,
  );
}
