import { isIP } from 'node:net';
import type { DnsCheck, DnsType } from '#libs/contracts';
import {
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
  tidied,
  withRules,
} from '#libs/file-keys';
import { splitPort } from '../shared-keys';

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

  @Key(optional(DnsExpectKeys), 'What the answer must be like. Default: any answer.')
  expect?: DnsCheck['expect'];
}

export const description = 'A name that must resolve.';

export const keys: Kind = orBare(nested(DnsKeys), (name) => ({ name }));
