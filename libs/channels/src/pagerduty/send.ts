import type { Delivery, PagerDutyChannel } from '#libs/contracts';
import { explained, post, urlAt } from '../post';
import type { Outgoing } from '../sender';
import { fit, headline, withoutLinks } from '../text';

const DETAIL_CHARS = 16_000;
const ALERTS = '/v2/enqueue';
const CHANGES = '/v2/change/enqueue';
const LINK_TEXTS = { LOG: 'Log', ACK: 'Acknowledge in Midwatch' };

/** Events API v2. An incident's id is its `dedup_key`, so a repeat joins the alert that is open. */
export function send(
  { routing_key, endpoint = 'https://events.pagerduty.com' }: PagerDutyChannel,
  notice: Outgoing,
  timeoutMs: number,
): Promise<Delivery> {
  const [path, event] = eventOf(notice);
  return post<{ message?: unknown }>(
    {
      url: urlAt(endpoint, ALERTS).slice(0, -ALERTS.length) + path,
      body: JSON.stringify({ routing_key, ...event }),
      refine: (delivery, reply) => explained(delivery, reply?.message),
    },
    timeoutMs,
  );
}

function eventOf({ id, body }: Outgoing): [path: string, event: object] {
  const dedup_key = body.incident?.incident_id ?? id;
  if (body.kind === 'acknowledged') return [ALERTS, { event_action: 'acknowledge', dedup_key }];
  if (body.kind === 'resolved') return [ALERTS, { event_action: 'resolve', dedup_key }];

  const text = fit(body.text, DETAIL_CHARS);
  const payload = { summary: headline(body), source: body.incident?.subject ?? 'midwatch', custom_details: { text } };
  const links = withoutLinks(text).links.map(({ label, url }) => ({ href: url, text: LINK_TEXTS[label] }));
  // An alert of any severity may wake someone. A change event never does.
  if (body.kind !== 'page') return [CHANGES, { payload, links }];
  const alert = { ...payload, severity: 'critical', class: body.incident?.class };
  return [ALERTS, { event_action: 'trigger', dedup_key, payload: alert, links }];
}
