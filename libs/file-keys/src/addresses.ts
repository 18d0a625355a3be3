import { IsEmail, isBase64 } from 'class-validator';
import { expand, referencesIn } from '#libs/secrets';
import { type Kind, says, withRules } from './kind';
import { line, lineOrEmpty, Satisfies, tidied } from './scalars';

const URL_CHARS = 2048;

function isHttpUrl(text: string): boolean {
  return /^https?:\/\/[^\s/]\S*$/i.test(text) && URL.canParse(text);
}

/** A reference may stand for any part, so only what is around it is checked. */
function mayBeHttpUrl(text: string): boolean {
  if (referencesIn(text).length === 0) return isHttpUrl(text);
  const marked = expand(text, () => '\0');
  return marked.startsWith('\0') || /^https?:\/\/\S+$/i.test(marked);
}

const HttpUrlOrEmpty = Satisfies(
  (value) => value === '' || mayBeHttpUrl(value),
  'It is not an http or https URL.',
  'Write it like https://example.org/path, or refer to a secret as "${NAME}".',
);

export function url(): Kind {
  return withRules(line(URL_CHARS), HttpUrlOrEmpty);
}

/** For a key that refuses references in its own words. The advice here names none. */
export function literalUrl(): Kind {
  const rule = Satisfies(mayBeHttpUrl, 'It is not an http or https URL.', 'Write it like https://example.org/path.');
  return withRules(line(URL_CHARS), rule);
}

export function urlOrEmpty(): Kind {
  const kind = withRules(lineOrEmpty(URL_CHARS), HttpUrlOrEmpty);
  return {
    ...kind,
    schema: { type: ['string', 'null'], maxLength: URL_CHARS },
    read: (value, place) => kind.read(value === null ? '' : value, place),
  };
}

/** A URL of some other scheme. A reference may stand for any part; one at the start leaves nothing to check. */
function address(isValid: (url: string) => boolean, message: string, fix: string): Kind {
  const folded = tidied(line(URL_CHARS), (value) => value.replace(/^\w+:/, (scheme) => scheme.toLowerCase()));
  const mayBeValid = (value: string): boolean =>
    expand(value, () => '\0').startsWith('\0') || isValid(expand(value, () => '1'));
  return withRules(folded, Satisfies(mayBeValid, message, fix));
}

export function postgresUrl(): Kind {
  return address(
    (value) => /^postgres(ql)?:\/\/\S+$/.test(value),
    'It is not a PostgreSQL URL.',
    'Write it like postgres://user@host/database, or refer to a secret as "${NAME}".',
  );
}

function isFlagUrl(text: string): boolean {
  if (/^s3:\/\/[\w.-]+\/./.test(text)) return true;
  if (/^file:\/\/(localhost)?\/./.test(text)) return URL.canParse(text);
  if (!isHttpUrl(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

export function flagUrl(): Kind {
  return address(
    isFlagUrl,
    'It is not the address of a flag.',
    'Write s3://bucket/key, https://host/path or file:///absolute/path. Plain http is only for loopback.',
  );
}

/** A URL that paths are appended to, and that everyone may see. */
export function baseUrl(): Kind {
  return withRules(
    tidied(line(URL_CHARS), (value) => (value.length > URL_CHARS ? value : value.replace(/\/+$/, ''))),
    Satisfies(
      (value) => isHttpUrl(value) && !/[?#@]|\$\{/.test(value),
      'It is not a plain http or https URL.',
      'Write it like https://midwatch.example.org, with no password, query, fragment or reference.',
    ),
  );
}

export function email(): Kind {
  const options = says('It is not a mail address.', 'Write one address, like ops@example.org.');
  return withRules(line(254), IsEmail({ require_tld: false }, options));
}

function isSigningSecret(text: string): boolean {
  const encoded = text.replace(/^whsec_/, '');
  const bytes = Buffer.byteLength(encoded, 'base64');
  return isBase64(encoded) && bytes >= 24 && bytes <= 64;
}

export const MAKE_A_SECRET = 'Make one with: echo "whsec_$(openssl rand -base64 32)". Give it here, or as "${NAME}".';

export function signingSecret(): Kind {
  return withRules(
    line(1000),
    Satisfies(
      (value) => referencesIn(value).length > 0 || isSigningSecret(value),
      'It is not a Standard Webhooks secret: whsec_ and the base64 of 24 to 64 bytes.',
      MAKE_A_SECRET,
    ),
  );
}
