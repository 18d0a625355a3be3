const CHUNK = 25;

/** Gives each row the names of its stretch of the list, so that the rows in sight share a request or two. */
export function withChunks<Row extends { name: string }>(rows: Row[]): (Row & { chunk: string })[] {
  const chunks = Array.from({ length: Math.ceil(rows.length / CHUNK) }, (_, index) =>
    rows.slice(index * CHUNK, (index + 1) * CHUNK),
  );
  return chunks.flatMap((members) => {
    const chunk = members.map(({ name }) => name).join();
    return members.map((row) => ({ chunk, ...row }));
  });
}

export function matches({ name, title }: { name: string; title: string | null }, search: string): boolean {
  return `${name} ${title ?? ''}`.toLowerCase().includes(search.trim().toLowerCase());
}
