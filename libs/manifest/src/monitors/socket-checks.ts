// The checks below HTTP: TCP, DNS and TLS.
import { isIP } from 'node:net';
import type { DnsCheck, DnsType, TcpCheck, TlsCheck } from '#libs/contracts';
import {
  count,
  filledList,
  hostName,
  Key,
  type Kind,
  line,
  nested,
  oneOf,
  optional,
  orBare,
  Satisfies,
  text,
  tidied,
  verbatim,
  withRules,
} from '#libs/file-keys';
import { CertDays } from './http-check';
import { withoutReferences } from './no-secrets';

const Host = (): PropertyDecorator => Key(hostName(), 'A name or an address.', 'Add the host to connect to.');
const port = count(1, 65_535);

function splitPort(value: string): { host: string; port?: string } {
  const [, host = value, port] = /^([^:]+|\[.*\]):(\d+)$/.exec(value) ?? [];
  return port === undefined ? { host } : { host, port };
}

class TcpExpectKeys {
  @Key(text(4096), 'Text that the server must send.')
  contains?: string;
}

class TcpKeys implements TcpCheck {
  @Host()
  host!: string;

  @Key(port, 'The port.', 'Add the port to connect to.')
  port!: number;

  @Key(withoutReferences(verbatim(4096)), 'Text to send once it is connected.')
  send?: string;

  @Key(optional(TcpExpectKeys), 'Default: that it accepts the connection.')
  expect?: TcpCheck['expect'];
}

export const tcpCheck: Kind = orBare(nested(TcpKeys), splitPort);

class DnsExpectKeys {
  @Key(filledList(50, line(1000), 'List some, or remove it.'), 'Each of these must be among the answers.')
  answers?: string[];
}

const resolver = withRules(
  line(64),
  Satisfies(
    (value) => {
      const { host, port = '53' } = splitPort(value);
      return isIP(host.replace(/^\[(.*)\]$/, '$1')) !== 0 && Number(port) > 0 && Number(port) <= 65_535;
    },
    'It is not the address of a resolver.',
    'Write an address and not a name, like 192.0.2.53 or 192.0.2.53:5353.',
  ),
);

const recordType = tidied(oneOf(['A', 'AAAA', 'CNAME', 'MX', 'NS', 'TXT']), (value) => value.toUpperCase());

class DnsKeys implements DnsCheck {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['host', 'name'],
    ['server', 'resolver'],
  ]);

  @Key(hostName(), 'The name to look up.', 'Add the name to look up.')
  name!: string;

  @Key(recordType, 'The type of record.')
  type: DnsType = 'A';

  @Key(resolver, "An address, with a port unless that is 53. Default: the prober's own resolver.")
  resolver?: string;

  @Key(optional(DnsExpectKeys), 'Default: any answer.')
  expect?: DnsCheck['expect'];
}

export const dnsCheck: Kind = orBare(nested(DnsKeys), (name) => ({ name }));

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

  @Key(optional(TlsExpectKeys), 'Default: a certificate that is valid now.')
  expect?: TlsCheck['expect'];
}

export const tlsCheck: Kind = orBare(nested(TlsKeys), splitPort);
