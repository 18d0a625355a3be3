// The keys that several types of check have.
import { count, hostName, Key, type Kind, literalUrl } from '#libs/file-keys';
import { withoutUrlSecrets } from './no-secrets';

export const CertDays = (): PropertyDecorator =>
  Key(count(0, 3650), 'The fewest days that must be left on the certificate.');

export const plainUrl: Kind = withoutUrlSecrets(literalUrl());

export const Host = (): PropertyDecorator => Key(hostName(), 'A name or an address.', 'Add the host to connect to.');
export const port: Kind = count(1, 65_535);

export function splitPort(value: string): { host: string; port?: string } {
  const [, host = value, port] = /^([^:]+|\[.*\]):(\d+)$/.exec(value) ?? [];
  return port === undefined ? { host } : { host, port };
}
