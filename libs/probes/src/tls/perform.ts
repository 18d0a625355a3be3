import type { TlsCheck } from '#libs/contracts';
import { connectTo, withoutBrackets } from '../connect';
import { expectCertificateDays, handshake } from '../handshake';
import type { Trial } from '../trial';

export async function perform(trial: Trial, { host, port, servername, expect }: TlsCheck): Promise<void> {
  const bare = withoutBrackets(host);
  await handshake(trial, await connectTo(trial, bare, port), servername ?? bare);
  expectCertificateDays(trial, expect?.cert_days);
}
