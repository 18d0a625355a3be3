// The lines of an env_file. The `dotenv` package drops a line that it cannot read, cuts a password at its `#`, and
// takes quadratic time over blank lines, so this reads them itself.

const NAME = /(?:export[ \t]+)?([\w.-]+)[ \t]*(?:=|:(?=[ \t]))/y;
/** A blank line, a comment, or what only a shell that sources the file needs. */
const NO_ENTRY = /\s+|[#;][^\n]*|(?:set [-+]a[ \t]*|export[ \t][\w \t]*)(?=\n|$)/y;
const QUOTED = /[ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|`([^`]*)`)[ \t]*(?:#[^\n]*)?(?=\n|$)/y;
const PLAIN = /(?![ \t]*["'`])[^\n]*/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r' };

/** It throws what is wrong and on which line, and quotes nothing: any part may be a secret. */
export function parseEnvLines(written: string): Record<string, string> {
  const text = written.replace(/\r\n?/g, '\n');
  const variables = new Map<string, string>();
  let offset = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (match) offset = pattern.lastIndex;
    return match;
  };
  const refuse = (what: string, fix: string): never => {
    throw new Error(`has ${what} on line ${text.slice(0, offset).split('\n').length}. ${fix}`);
  };

  while (offset < text.length) {
    if (take(NO_ENTRY)) continue;
    const name = take(NAME)?.[1] ?? refuse('no NAME=value', 'Mend the line, or start it with #');
    const [, double, single, backticks] = take(QUOTED) ?? [];
    const value =
      double?.replace(/\\([nr"\\$])/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped) ??
      single ??
      backticks ??
      take(PLAIN)?.[0]
        .split(/[ \t]#/, 1)[0]
        ?.trim() ??
      refuse('a quote that does not end its value', 'Close it, or put the whole value in the other kind of quotes');
    if (value.includes('\uFFFD')) refuse('a value that is not UTF-8', 'Save it as UTF-8');
    variables.set(name, value);
  }
  return Object.fromEntries(variables);
}
