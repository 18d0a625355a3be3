import { explained, movedTo, post } from '#libs/channels';
import { escapeForSlack, type Delivery, type SlackChannel } from '#libs/contracts';

const SECTION_CHARS = 3000;
const MOST_SECTIONS = 50;
const CUT = '… The rest is too long for Slack, and is kept in Midwatch.';

/** Splits text, escaped, between whole characters. */
function sectionsOf(text: string): string[] {
  const sections: string[] = [];
  let section = '';
  for (const character of text) {
    const escaped = escapeForSlack(character);
    if (section.length + escaped.length > SECTION_CHARS) {
      sections.push(section);
      section = '';
    }
    section += escaped;
  }
  sections.push(section);
  return sections.length > MOST_SECTIONS ? [...sections.slice(0, MOST_SECTIONS - 1), CUT] : sections;
}

/** Posts an output whole, where a notice would be shortened. As plain text, it can mention no one and link nowhere. */
export function postToSlack(
  { url, endpoint }: Omit<SlackChannel, 'type'>,
  text: string,
  timeoutMs: number,
): Promise<Delivery> {
  const sections = sectionsOf(text);
  const blocks = sections.map((text) => ({ type: 'section', text: { type: 'plain_text', text, emoji: false } }));
  const message = { text: sections[0], blocks, mrkdwn: false, unfurl_links: false, unfurl_media: false };
  return post({ url: movedTo(endpoint, url), body: JSON.stringify(message), refine: explained }, timeoutMs);
}
