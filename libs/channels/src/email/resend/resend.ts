import { derivedId, type Delivery } from '#libs/contracts';
import { explained, post, urlAt } from '../../post';
import { refused } from '../../sender';
import type { Provider } from '../provider';

export const resend: Provider<'MAIL_PROVIDER_API_KEY'> = {
  keys: ['MAIL_PROVIDER_API_KEY'],
  send({ id, from, to, subject, text }, { MAIL_PROVIDER_API_KEY, endpoint = 'https://api.resend.com' }, timeoutMs) {
    const body = JSON.stringify({ from: `"${from.name}" <${from.address}>`, to: [to], subject, text });
    // Resend refuses a key that it has seen with another body, as after a change of sender.
    const headers = { authorization: `Bearer ${MAIL_PROVIDER_API_KEY}`, 'idempotency-key': derivedId(id, body) };
    return post({ url: urlAt(endpoint, '/emails'), headers, body, refine }, timeoutMs);
  },
};

function refine(delivery: Delivery, reply: { name?: unknown } | undefined): Delivery {
  const told = explained(delivery, reply?.name);
  if (reply?.name === 'concurrent_idempotent_requests') return { ...told, permanent: false };
  const spent = reply?.name === 'daily_quota_exceeded' || reply?.name === 'monthly_quota_exceeded';
  return spent ? refused(told.detail) : told;
}
