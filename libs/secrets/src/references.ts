const REFERENCE = /\$\{([A-Za-z_][A-Za-z0-9_]*)\}/g;

// People type passwords unescaped, so one may hold any of `@:/?#`. No part reads past the next `://`, which keeps the
// search linear.
const URL_PASSWORD = new RegExp(
  [
    /(:\/\/[^\s:/?#[]*:)/, // the user, which may be a mail address
    /(?!\/|\d{1,5}(?:[/,"']|[?#][\w.%&-]*=))/, // not a host's port, with an @ somewhere after it
    /((?:(?!:\/\/)\S)+?)/, // the password
    /(?=@[^\s@/]*?(?:[\s/]|\?[\w.-]{1,64}=|$))/, // the host
  ]
    .map(({ source }) => source)
    .join(''),
  'g',
);
const SECRET_WORD =
  /(^|_)(TOKEN|SECRET|PASSWD|PASS|APIKEY|CREDENTIALS?|AUTHORIZATION|WEBHOOK_URL)(_|$)|PASSWORD|._PWD$/;
/** It says where a secret is or what it is like, and is not one itself. */
const ABOUT_ONE = /_(FILE|PATH|DIR|NAME|ID|TYPE|LIMIT|COUNT|TTL|ENDPOINT)$|(?<!WEBHOOK)_URL$/;
/** A shorter value under a name such as `SORT_KEY` is a word, and masking it would garble every job's output. */
const SHORTEST_KEY = 16;

/** Starts the name of a secret that `apply` moved out of a definition. */
export const MOVED_PREFIX = 'MIDWATCH_MOVED_';

/** Midwatch's own. A job that asks for `${DATABASE_URL}` means its own database, and must never get the event log. */
export const NEVER_LENT = ['MIDWATCH_SECRET', 'MIDWATCH_TOKEN', 'DATABASE_URL', 'NATS_URL'];

/** The last place where a `${NAME}` is looked for: this process's environment. */
export function fromEnvironment(name: string): string | undefined {
  return Object.hasOwn(process.env, name) && !NEVER_LENT.includes(name) ? process.env[name] : undefined;
}

/** The names that `text` refers to as `${NAME}`. */
export function referencesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name]) => name as string);
}

/** Replaces each `${NAME}`. One for which `lookup` gives undefined stays as it is. */
export function expand(text: string, lookup: (name: string) => string | undefined): string {
  return text.replace(REFERENCE, (reference, name: string) => lookup(name) ?? reference);
}

/** Replaces the password of each URL in `text`. */
export function replaceUrlPasswords(text: string, replace: (password: string) => string): string {
  return text.replace(URL_PASSWORD, (_, start: string, password: string) => start + replace(password));
}

/** The same, and the value of each query parameter whose name says that it is a secret. */
export function replaceUrlSecrets(url: string, replace: (secret: string) => string): string {
  return replaceUrlPasswords(url, replace).replace(
    /([?&])([\w.-]{1,64})=([^&#\s]+)/g,
    (pair, start: string, name: string, value: string) =>
      namesASecret(name.replace(/[.-]/g, '_'), value) || /^(sig|signature|auth)$/i.test(name)
        ? `${start}${name}=${replace(value)}`
        : pair,
  );
}

export function isSecretHeader(name: string): boolean {
  return /auth(?!or(?!iz))|cookie|token|secret|passw|signature|(api|access|private|subscription)[_-]?key|^(x-)?key$/i.test(
    name,
  );
}

/** Whether a variable's name says that its value is a secret, as `API_TOKEN` and `clientSecret` do. */
export function namesASecret(variable: string, value: string): boolean {
  const words = variable.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
  if (ABOUT_ONE.test(words)) return false;
  return (
    SECRET_WORD.test(words) ||
    /(^|_)(API|ACCESS|PRIVATE)_KEY$/.test(words) ||
    (/(^|_)KEY$/.test(words) && value.length >= SHORTEST_KEY)
  );
}

/** The stored values that are kept out of every runner's output and input. A short moved one concerns only its own. */
export function secretsOfAll(store: ReadonlyMap<string, string>): [name: string, value: string][] {
  return [...store].filter(([name, value]) => !name.startsWith(MOVED_PREFIX) || value.length >= SHORTEST_KEY);
}
