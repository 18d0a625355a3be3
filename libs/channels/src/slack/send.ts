import { escapeForSlack, type Delivery, type SlackChannel } from '#libs/contracts';
import { explained, movedTo, post } from '../post';
import type { Outgoing } from '../sender';
import { fit, withoutLinks } from '../text';

const SECTION_CHARS = 3000;
const LINK_TEXTS = { LOG: 'Open the log', ACK: 'Acknowledge or snooze' };

/** An incoming webhook. The notice is a plain-text block, in which no link is live, so its links follow it. */
export function send({ url, endpoint }: SlackChannel, { body }: Outgoing, timeoutMs: number): Promise<Delivery> {
  const fitted = fit(body.text, SECTION_CHARS, (text) => escapeForSlack(text).length);
  const text = escapeForSlack(fitted);
  const links = withoutLinks(fitted).links.map(({ label, url }) => `<${escapeForSlack(url)}|${LINK_TEXTS[label]}>`);
  const blocks = [
    { type: 'section', text: { type: 'plain_text', text, emoji: false } },
    ...links.map((link) => ({ type: 'section', text: { type: 'mrkdwn', text: link, verbatim: true } })),
  ];
  const message = { text, blocks, mrkdwn: false, unfurl_links: false, unfurl_media: false };
  return post({ url: movedTo(endpoint, url), body: JSON.stringify(message), refine: explained }, timeoutMs);
}
