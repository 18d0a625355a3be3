/** Gives the lines of YAML that differ between two definitions, each starting with `+`, `-` or a space. */
export async function loadDiff(): Promise<(before: object | undefined, after: object | undefined) => string> {
  const [{ structuredPatch }, { stringify }] = await Promise.all([import('diff'), import('yaml')]);
  const yaml = (value: object | undefined): string => (value ? stringify(value, { lineWidth: 0 }) : '');
  return (before, after) => {
    const patch = structuredPatch('', '', yaml(before), yaml(after), '', '', { context: 1, maxEditLength: 2000 });
    return patch?.hunks.map((hunk) => hunk.lines.join('\n')).join('\n …\n') ?? ' (too many changes to show)';
  };
}
