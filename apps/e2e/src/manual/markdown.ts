// As much of Markdown as the manual uses.

interface Block {
  /** The line before it, past the blank one. */
  lead: string;
  language: string;
  text: string;
}

const FENCE = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

export function blocksIn(page: string): Block[] {
  return [...page.matchAll(FENCE)].map(({ 1: indent = '', 2: language = '', 3: text = '', index }) => ({
    lead: page
      .slice(0, index)
      .trimEnd()
      .replace(/^[^]*\n/, ''),
    language,
    text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

export function spansIn(page: string): string[] {
  return [...page.replace(FENCE, '').matchAll(/`([^`]+)`/g)].map(([, text = '']) => text.replace(/\s+/g, ' '));
}

export function linksIn(page: string): string[] {
  const text = page.replace(FENCE, '').replace(/`[^`]+`/g, '');
  return [...text.matchAll(/\]\(([^)\s]+)\)/g)].map(([, target = '']) => target);
}

/** As GitHub makes them from the headings. */
export function anchorsIn(page: string): string[] {
  const headings = page.replace(FENCE, '').match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}
