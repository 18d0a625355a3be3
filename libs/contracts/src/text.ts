/** Text that PostgreSQL can store: a NUL or a lone surrogate becomes U+FFFD. */
export function storable(text: string): string {
  return text.replaceAll('\0', '\uFFFD').toWellFormed();
}

/** Cuts text to `limit` characters, marking the cut. */
export function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
}

/** Whether a JSON value has more than `levels` levels. It looks no deeper than that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

/** A copy of a JSON value with `change` applied to each string in it, keys included. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((inner: unknown) => mapStrings(inner, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]: [string, unknown]) => [
    change(key),
    mapStrings(inner, change),
  ]);
  return Object.fromEntries(entries) as T;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof AggregateError && !error.message ? messageOf(error.errors[0]) : error.message;
}

/** `JSON.parse`, except that a whole number which it would round, such as a 64-bit id, is kept as text. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  let inString = false;
  const quoted = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,}$/.test(token) && String(Number(token)) !== token ? `"${token}"` : token;
  });
  return quoted.length === text.length ? value : JSON.parse(quoted);
}

/** How much of a text is searched for a fault whose place the parser does not give. */
const SEARCHED_CHARS = 65_536;

/** Where a text that is not JSON goes wrong. It quotes nothing, unlike the parser, since the text may be a secret. */
export function whereJsonBreaks(text: string): string {
  const at = placeOfFault(text) ?? searchForFault(text.slice(0, SEARCHED_CHARS));
  if (at === undefined) return `it goes wrong after its first ${SEARCHED_CHARS} characters`;
  const before = text.slice(0, at);
  let line = 1;
  for (let end = before.indexOf('\n'); end >= 0; end = before.indexOf('\n', end + 1)) line++;
  const place = `line ${line}, column ${at - before.lastIndexOf('\n')}`;
  return at < text.length ? `it goes wrong at ${place}` : `it ends too soon, at ${place}`;
}

/** The text's length if nothing is wrong so far. Undefined for an unexpected token, which V8 quotes and does not place. */
function placeOfFault(text: string): number | undefined {
  try {
    JSON.parse(text);
    return text.length;
  } catch (error) {
    const { message } = error as SyntaxError;
    if (message === 'Unexpected end of JSON input') return text.length;
    const position = / at position (\d+)( \(line \d+ column \d+\))?$/.exec(message)?.[1];
    return position === undefined ? undefined : Number(position);
  }
}

/** The fault is the last character of the shortest start that is wrong already. */
function searchForFault(text: string): number | undefined {
  const isSound = (length: number): boolean => placeOfFault(text.slice(0, length)) === length;
  let [sound, wrong] = [0, text.length];
  if (isSound(wrong)) return undefined;
  while (wrong - sound > 1) {
    const middle = (sound + wrong) >> 1;
    if (isSound(middle)) sound = middle;
    else wrong = middle;
  }
  return sound;
}
