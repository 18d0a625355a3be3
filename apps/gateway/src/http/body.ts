import { isUtf8 } from 'node:buffer';
import { LIMITS, Refusal, nestsDeeperThan, parseJson, whereJsonBreaks } from '#libs/contracts';

/** Every body is JSON, whatever it is labelled, so that a plain `curl -d` works. No body counts as `{}`. */
export function parseBody(bytes: Buffer | undefined): unknown {
  if (!bytes?.length) return {};
  if (!isUtf8(bytes)) throw new Refusal('invalid', 'The body is not UTF-8. Send JSON in UTF-8.');
  const text = new TextDecoder().decode(bytes);
  let body: unknown;
  try {
    body = parseJson(text);
  } catch {
    throw new Refusal('invalid', `The body is not valid JSON: ${whereJsonBreaks(text)}.`);
  }
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw new Refusal('invalid', `The body may nest at most ${LIMITS.nesting} levels deep.`);
  return body;
}
