import type { Delivery } from '#libs/contracts';
import { explained, post, urlAt } from '../../post';
import { refused } from '../../sender';
import type { Provider } from '../provider';

interface Reply {
  success?: unknown;
  errors?: { message?: unknown }[];
  result?: { delivered?: unknown[]; queued?: unknown[] } | null;
}

export const cloudflare: Provider<'CLOUDFLARE_MAIL_API_KEY' | 'MAIL_ACCOUNT_ID'> = {
  keys: ['CLOUDFLARE_MAIL_API_KEY', 'MAIL_ACCOUNT_ID'],
  send({ from, to, subject, text }, settings, timeoutMs) {
    const { CLOUDFLARE_MAIL_API_KEY, MAIL_ACCOUNT_ID, endpoint = 'https://api.cloudflare.com' } = settings;
    const url = urlAt(endpoint, `/client/v4/accounts/${encodeURIComponent(MAIL_ACCOUNT_ID)}/email/sending/send`);
    const headers = { authorization: `Bearer ${CLOUDFLARE_MAIL_API_KEY}` };
    return post({ url, headers, body: JSON.stringify({ from, to, subject, text }), refine }, timeoutMs);
  },
};

/** A success can hide a bounce. */
function refine(delivery: Delivery, reply: Reply | undefined): Delivery {
  const reason = reply?.errors?.[0]?.message;
  if (delivery.outcome !== 'accepted') return explained(delivery, reason);
  if (reply?.success === false) return explained(refused(delivery.detail), reason);
  if (!reply?.result) return { outcome: 'uncertain', detail: `${delivery.detail}, with no result` };
  const { delivered, queued } = reply.result;
  return delivered?.length || queued?.length ? delivery : refused('the address bounced, or is suppressed');
}
