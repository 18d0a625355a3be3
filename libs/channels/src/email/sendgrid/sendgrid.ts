import { explained, post, urlAt } from '../../post';
import type { Provider } from '../provider';

export const sendgrid: Provider<'SENDGRID_API_KEY'> = {
  keys: ['SENDGRID_API_KEY'],
  send({ from, to, subject, text }, { SENDGRID_API_KEY, endpoint = 'https://api.sendgrid.com' }, timeoutMs) {
    const mail = {
      personalizations: [{ to: [{ email: to }] }],
      from: { email: from.address, name: from.name },
      subject,
      content: [{ type: 'text/plain', value: text }],
      // Tracking would send the link that acknowledges a page through SendGrid.
      tracking_settings: { click_tracking: { enable: false, enable_text: false } },
    };
    return post<{ errors?: { message?: unknown }[] }>(
      {
        url: urlAt(endpoint, '/v3/mail/send'),
        headers: { authorization: `Bearer ${SENDGRID_API_KEY}` },
        body: JSON.stringify(mail),
        refine: (delivery, reply) => explained(delivery, reply?.errors?.[0]?.message),
      },
      timeoutMs,
    );
  },
};
