import { isUtf8 } from 'node:buffer';
import { LIMITS, Refusal, nestsDeeperThan, parseJson } from '#libs/contracts';

/** Every body is JSON, whatever it is labelled, so that a plain `curl -d` works. No body counts as `{}`. */
export function parseBody(bytes: Buffer | undefined): unknown {
  if (!bytes?.length) return {};
  if (!isUtf8(bytes)) throw new Refusal('invalid', 'The body is not UTF-8. Send JSON in UTF-8.');
  let body: unknown;
  try {
    body = parseJson(new TextDecoder().decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may be a secret.
    throw new Refusal('invalid', 'The body is not valid JSON.');
  }
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw new Refusal('invalid', `The body may nest at most ${LIMITS.nesting} levels deep.`);
  return body;
}
