// A page is a list of blocks, which blank lines separate.

export const code = (text: string): string => `\`${text}\``;

export const fenced = (language: string, lines: string[]): string => ['```' + language, ...lines, '```'].join('\n');

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Text from the code, with what Markdown would take for markup escaped. Its code spans stay. */
export function prose(text = ''): string {
  return text.replace(/\s+/g, ' ').replace(/`[^`]*`|[<*$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}
