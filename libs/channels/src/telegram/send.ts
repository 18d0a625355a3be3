import type { Delivery, TelegramChannel } from '#libs/contracts';
import { explained, post, urlAt } from '../post';
import { refused, type Outgoing } from '../sender';
import { fit, withoutLinks } from '../text';

const TEXT_CHARS = 4096;

interface Reply {
  description?: unknown;
  parameters?: { retry_after?: unknown };
}

/** A bot's `sendMessage`. */
export async function send(
  { token, chat_id, endpoint = 'https://api.telegram.org' }: TelegramChannel,
  { body }: Outgoing,
  timeoutMs: number,
): Promise<Delivery> {
  if (!/^[\w:-]+$/.test(token)) return refused('its token is not one that BotFather gives, like 123456:ABC-DEF');
  const { words, links } = withoutLinks(fit(body.text, TEXT_CHARS));
  const message = {
    chat_id,
    text: [words, ...links.map(({ line }) => line)].join('\n'),
    // Even with no `parse_mode`, Telegram finds @mentions and /commands, except in preformatted text.
    entities: [{ type: 'pre', offset: 0, length: words.length }],
    link_preview_options: { is_disabled: true },
  };
  const url = urlAt(endpoint, `/bot${token}/sendMessage`);
  return post({ url, body: JSON.stringify(message), refine }, timeoutMs);
}

function refine(delivery: Delivery, reply: Reply | undefined): Delivery {
  const seconds = reply?.parameters?.retry_after;
  return {
    ...explained(delivery, reply?.description),
    ...(typeof seconds === 'number' && { retry_after_ms: seconds * 1000 }),
  };
}
