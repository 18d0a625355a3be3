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

export function urlOrEmpty(): Kind {
  const kind = withRules(lineOrEmpty(URL_CHARS), HttpUrlOrEmpty);
  return {
    ...kind,
    schema: { type: ['string', 'null'], maxLength: URL_CHARS },
    read: (value, place) => kind.read(value === null ? '' : value, place),
  };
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
