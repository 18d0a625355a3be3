// The parts of a request: hosts, methods, headers and patterns.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { Matches } from 'class-validator';
import { mapOf } from './collections';
import { type Kind, says, withRules } from './kind';
import { line, lineOrEmpty, oneOf, Satisfies, text, tidied } from './scalars';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
const HOST_NAME = /^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?$/;

export function method(): Kind {
  const kind = oneOf(METHODS);
  return { ...tidied(kind, (value) => value.toUpperCase()), schema: { enum: [...METHODS, ...METHODS.map(lower)] } };
}

const lower = (value: string): string => value.toLowerCase();

/** A name or an address, with no port. */
export function hostName(): Kind {
  const bare = (value: string): string =>
    /^[\p{L}\p{N}_.-]+$/u.test(value) ? domainToASCII(value) || value : value.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return withRules(
    tidied(line(254), bare),
    Satisfies(
      (value) => HOST_NAME.test(value) || isIP(value) !== 0,
      'It is not a host name or an address.',
      'Write it like db.example.org, with no scheme, port or path.',
    ),
  );
}

/** A host as a URL has it, with any port. A pasted origin loses its scheme. */
export function hostAndPort(): Kind {
  const read = (value: string): string | undefined => {
    // Under a scheme with no port of its own, the parser keeps the one that was written.
    const address = /^https?:\/\//i.test(value) ? value : `host://${value}`;
    if (!URL.canParse(address)) return undefined;
    const { hostname, port, username, password, pathname, search, hash } = new URL(address);
    const name = hostname.startsWith('[') ? hostname : domainToASCII(hostname);
    if (username || password || search || hash || pathname.length > 1) return undefined;
    return HOST_NAME.test(name) || name.startsWith('[') ? name + (port && `:${port}`) : undefined;
  };
  return withRules(
    tidied(line(300), (value) => read(value) ?? value),
    Satisfies(
      (value) => read(value) !== undefined,
      'It is not a host.',
      'Write it like api.example.org or localhost:8080, with no path, password or wildcard.',
    ),
  );
}

const headerName = withRules(
  lineOrEmpty(200),
  Matches(/^[\w!#$%&'*+.^`|~-]+$/, says('It is not the name of a header.', 'Use letters, digits and -.')),
);

export function headers(): Kind {
  const value = withRules(
    lineOrEmpty(8192),
    Matches(/^[ -\xff]*$/, says('A header cannot hold this character.', 'Percent-encode what is not ASCII.')),
  );
  return mapOf(headerName, value, 'Accept: application/json');
}

function compiles(source: string): boolean {
  try {
    new RegExp(source);
    return true;
  } catch {
    return false;
  }
}

export function pattern(): Kind {
  return withRules(
    text(1000),
    Satisfies(
      compiles,
      'It is not a regular expression.',
      "Use JavaScript's syntax, in single quotes, with a backslash before a literal ( [ * + or ?.",
    ),
  );
}
