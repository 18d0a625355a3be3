// What a monitor can check.

export interface HttpExpectation {
  /** Default: any 2xx. */
  status?: number[];
  contains?: string;
  /** A regular expression. */
  matches?: string;
  /** Dotted paths into the body, each with the value that it must have. */
  json?: Record<string, unknown>;
  /** Names in lower case, each with text that its value must contain. */
  headers?: Record<string, string>;
  /** Seconds. */
  max_latency?: number;
  cert_days?: number;
}

export interface HttpCheck {
  url: string;
  /** Default: GET. */
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Default: follow. */
  redirects?: 'follow' | 'same_origin' | 'none';
  /** The name of a credential that the prober holds for this URL's origin. */
  credential?: string;
  expect?: HttpExpectation;
}

export interface TcpCheck {
  host: string;
  port: number;
  send?: string;
  expect?: { contains?: string };
}

export type DnsType = 'A' | 'AAAA' | 'CNAME' | 'MX' | 'NS' | 'TXT';

export interface DnsCheck {
  name: string;
  type: DnsType;
  /** An address, with a port unless that is 53. Default: the prober's own resolver. */
  resolver?: string;
  /** Each of these must be among the answers. Default: any answer. */
  expect?: { answers?: string[] };
}

export interface TlsCheck {
  host: string;
  port: number;
  /** Default: the host. */
  servername?: string;
  expect?: { cert_days?: number };
}

/** Exactly one of them is set. */
export interface Check {
  http?: HttpCheck;
  tcp?: TcpCheck;
  dns?: DnsCheck;
  tls?: TlsCheck;
}

interface CheckTraits<Keys> {
  label: string;
  /** The keys that say what is checked. They are shown with colons between them. */
  target: (keyof Keys & string)[];
  /** What is shown before the target. Default: the type, in capitals. */
  verb?: (keys: Keys) => string;
}

/** Registers each type of check. Its keys and its code are in the folder of its name in libs/probes. */
export const CHECK_TRAITS: { [Type in keyof Check]-?: CheckTraits<NonNullable<Check[Type]>> } = {
  http: { label: 'A web address', target: ['url'], verb: ({ method = 'GET' }) => method },
  tcp: { label: 'A TCP port', target: ['host', 'port'] },
  dns: { label: 'A DNS name', target: ['name'], verb: ({ type }) => `DNS ${type}` },
  tls: { label: 'A certificate', target: ['host', 'port'] },
};

export const CHECK_TYPES = Object.keys(CHECK_TRAITS) as (keyof Check)[];

/** Undefined for a type that a later version added. */
export function typeOfCheck(check: Check): keyof Check | undefined {
  return CHECK_TYPES.find((type) => check[type] !== undefined);
}

/** A monitor's check, without the rest of its definition. */
export function checkOf(definition: Check): Check {
  const type = typeOfCheck(definition);
  return type ? { [type]: definition[type] } : {};
}
