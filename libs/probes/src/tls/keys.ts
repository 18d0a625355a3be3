import type { TlsCheck } from '#libs/contracts';
import { hostName, Key, type Kind, nested, optional, orBare } from '#libs/file-keys';
import { CertDays, Host, port, splitPort } from '../shared-keys';

class TlsExpectKeys {
  @CertDays()
  cert_days?: number;
}

class TlsKeys implements TlsCheck {
  @Host()
  host!: string;

  @Key(port, 'The port.')
  port: number = 443;

  @Key(hostName(), 'The name to ask for, which the certificate must have. Default: the host.')
  servername?: string;

  @Key(optional(TlsExpectKeys), 'What the certificate must be like. Default: valid now.')
  expect?: TlsCheck['expect'];
}

export const description = 'A certificate that must be valid.';

export const keys: Kind = orBare(nested(TlsKeys), splitPort);
