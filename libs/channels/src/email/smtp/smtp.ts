import { Socket } from 'node:net';
import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import type { Delivery } from '#libs/contracts';
import { refused } from '../../sender';
import type { Mail, Provider } from '../provider';

const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;

interface Server {
  options: SMTPConnection.Options;
  login: { user: string; pass: string } | undefined;
}

export const smtp: Provider<'SMTP_URL'> = {
  keys: ['SMTP_URL'],
  async send(mail, { SMTP_URL }, timeoutMs) {
    const server = serverAt(SMTP_URL);
    if (server) return converse(server, mail, timeoutMs);
    return refused('SMTP_URL is not like smtp://user:password@host:587 or smtps://…, with its password URL-encoded');
  },
};

export function serverAt(address: string): Server | undefined {
  try {
    const { protocol, hostname, port, username, password } = new URL(address);
    if (!/^smtps?:$/.test(protocol) || hostname === '') return undefined;
    const host = hostname.replace(/^\[|\]$/g, '');
    const secure = protocol === 'smtps:';
    const login = username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined;
    // A password never crosses a network in the clear. A relay on this machine seldom has a valid certificate.
    const tls = LOOPBACK.test(host) ? { ignoreTLS: true } : { requireTLS: login !== undefined };
    return { options: { host, port: Number(port || (secure ? 465 : 587)), secure, ...tls }, login };
  } catch {
    return undefined;
  }
}

/** Step by step, since only a break after the mail was offered leaves its outcome uncertain. */
async function converse({ options, login }: Server, { id, ...mail }: Mail, timeoutMs: number): Promise<Delivery> {
  const { default: Composer } = await import('nodemailer/lib/mail-composer');
  const { default: Connection } = await import('nodemailer/lib/smtp-connection');
  const messageId = `<${id}@${mail.from.address.split('@')[1]}>`;
  const message = new Composer({ ...mail, messageId, headers: { 'Auto-Submitted': 'auto-generated' } }).compile();
  const content = await message.build();

  const socket = new Socket();
  const connection = new Connection({ ...options, socket });
  const delivery = await new Promise<Delivery>((resolve) => {
    let offered = false;
    const broke = (detail: string): void => resolve({ outcome: offered ? 'uncertain' : 'rejected', detail });
    const fail = ({ code, responseCode }: SMTPConnection.SMTPError): void => {
      if (!responseCode) return broke(code ?? 'the connection failed');
      resolve({ outcome: 'rejected', permanent: responseCode >= 500, detail: `SMTP ${responseCode} (${code})` });
    };
    const offer = (): void => {
      offered = true;
      connection.send(message.getEnvelope(), content, (error) =>
        error ? fail(error) : resolve({ outcome: 'accepted', detail: 'SMTP 250' }),
      );
    };
    AbortSignal.timeout(timeoutMs).addEventListener('abort', () => broke(`no answer in ${timeoutMs} ms`));
    // The connection ends before it reports why.
    connection.on('error', fail).on('end', () => setImmediate(broke, 'the connection closed with no answer'));
    connection.connect((error) => {
      if (error) fail(error);
      else if (login) connection.login(login, (error) => (error ? fail(error) : offer()));
      else offer();
    });
  });
  connection.close();
  socket.destroy();
  return delivery;
}
