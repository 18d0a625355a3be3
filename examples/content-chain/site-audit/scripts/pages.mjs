// Prints each page of the site beside the runbook as a line of JSON.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const site = join(process.env.MIDWATCH_CWD ?? '.', 'site');

for (const file of readdirSync(site).filter((name) => /\.md$/i.test(name))) {
  const page = readFileSync(join(site, file), 'utf8');
  const reviewed = /^Reviewed: *(\S+)/im.exec(page)?.[1] ?? null;
  const text = page.replace(/^Reviewed:.*/im, '').trim();
  console.log(JSON.stringify({ file, reviewed, words: text.split(/\s+/).length, text }));
}
