import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { reasonOf } from './connect';
import { unmet, type Trial } from './trial';

const DAY_MS = 86_400_000;
let trustedRoots: SecureContext | undefined;

/** A full handshake. No session is offered, since a resumed one would not show the certificate of today. */
export function handshake(trial: Trial, socket: Socket, name: string): Promise<TLSSocket> {
  trustedRoots ??= createSecureContext();
  trial.begin(`in the TLS handshake with ${name}`);
  return new Promise((resolve, reject) => {
    const secured = connect({
      socket,
      host: name,
      servername: isIP(name) ? undefined : name,
      secureContext: trustedRoots,
      rejectUnauthorized: true,
      checkServerIdentity(host, certificate) {
        const days = Math.floor((Date.parse(certificate.valid_to) - Date.now()) / DAY_MS);
        trial.observed.cert_days = Math.min(days, trial.observed.cert_days ?? days);
        return checkServerIdentity(host, certificate);
      },
    });
    trial.atEnd(() => secured.destroy());
    secured.on('error', (error) => reject(new Error(`TLS with ${name} failed: ${reasonOf(error)}`)));
    secured.on('secureConnect', () => {
      trial.record('tls_ms');
      resolve(secured);
    });
  });
}

export function expectCertificateDays({ observed: { cert_days } }: Trial, least: number | undefined): void {
  if (least === undefined || (cert_days !== undefined && cert_days >= least)) return;
  throw unmet(`at least ${least} days left on the certificate`, cert_days ?? 'no certificate');
}
