import { LIMITS, Refusal, nestsDeeperThan } from '#libs/contracts';

/** Every body is JSON, whatever it is labelled, so that a plain `curl -d` works. No body counts as `{}`. */
export function parseBody(bytes: Buffer | undefined): unknown {
  if (!bytes?.length) return {};
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may be a secret.
    throw new Refusal('invalid', 'The body is not valid JSON.');
  }
  if (nestsDeeperThan(body, LIMITS.nesting))
    throw new Refusal('invalid', `The body may nest at most ${LIMITS.nesting} levels deep.`);
  return body;
}
