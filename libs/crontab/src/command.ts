/**
 * Reads a command as Debian's cron does. The first bare `%` ends it, and the rest is its standard input, in which each
 * further one is a newline. `\%` is a percent sign and, in the command, `\\` is a backslash.
 */
export function splitInput(written: string): { command: string; input: string } {
  const tokens: string[] = written.match(/\\.|./gs) ?? [];
  const end = tokens.includes('%') ? tokens.indexOf('%') : tokens.length;
  const command = tokens.slice(0, end).map((token) => (token === '\\%' || token === '\\\\' ? token[1] : token));
  const input = tokens
    .slice(end + 1)
    .join('')
    .replace(/\\?%/g, (percent) => (percent === '%' ? '\n' : '%'));
  return { command: command.join(''), input: input === '' || input.endsWith('\n') ? input : `${input}\n` };
}

/** Shell that makes `input` the standard input of all that follows. */
export function feeding(input: string): string {
  const lines = new Set(input.split('\n'));
  let end = 'INPUT';
  while (lines.has(end)) end += '_';
  return `exec <<'${end}'\n${input}${end}`;
}

export function exporting(name: string, value: string): string {
  return `export ${name}='${value.replaceAll("'", `'\\''`)}'`;
}
