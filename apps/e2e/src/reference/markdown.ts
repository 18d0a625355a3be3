// A page is a list of blocks, which blank lines separate.

export const code = (text: string): string => `\`${text}\``;

export const fenced = (language: string, lines: string[]): string => ['```' + language, ...lines, '```'].join('\n');

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Text from the code, with what Markdown would take for markup escaped. Its code spans stay. */
export function prose(text = ''): string {
  return text.replace(/\s+/g, ' ').replace(/`[^`]*`|[<*$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** A column that is empty in every row is left out. */
export function table(headings: string[], rows: string[][]): string {
  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map((cells) => line(cells.filter(isUsed))).join('\n');
}
