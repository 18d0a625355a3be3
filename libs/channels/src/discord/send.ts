import type { Delivery, DiscordChannel } from '#libs/contracts';
import { explained, movedTo, post } from '../post';
import type { Outgoing } from '../sender';
import { fit, withoutLinks } from '../text';

const CONTENT_CHARS = 2000;
const SUPPRESS_EMBEDS = 4;

/** A channel's webhook. */
export function send({ url, endpoint }: DiscordChannel, { body }: Outgoing, timeoutMs: number): Promise<Delivery> {
  const content = contentOf(fit(body.text, CONTENT_CHARS, (text) => contentOf(text).length));
  const address = URL.parse(movedTo(endpoint, url));
  // Without it, Discord reports no error for a message that it fails to save.
  address?.searchParams.set('wait', 'true');
  return post<{ message?: unknown }>(
    {
      url: address?.href ?? url,
      body: JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }),
      refine: (delivery, reply) => explained(delivery, reply?.message),
    },
    timeoutMs,
  );
}

/** A code block shows no markup. A zero-width space between backticks keeps the words from closing it. */
function contentOf(text: string): string {
  const { words, links } = withoutLinks(text);
  return ['```', words.replace(/`(?=`)/g, '`\u200B'), '```', ...links.map(({ line }) => line)].join('\n');
}
