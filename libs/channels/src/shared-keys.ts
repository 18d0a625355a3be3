// The keys that several channels have.
import type { Channel } from '#libs/contracts';
import { Key, type Kind, line, oneOf, Satisfies, url, withRules } from '#libs/file-keys';
import { referencesIn } from '#libs/secrets';

export const Type = (type: Channel['type']): PropertyDecorator =>
  Key(oneOf([type]), 'The kind of channel.', `Add "type: ${type}".`);

export const Endpoint = (): PropertyDecorator => Key(url(), "Stands for the service's own address.");

/** A value that a service gave out, or a reference to a secret that holds it. */
export function issued(pattern: RegExp, looksLike: string): Kind {
  const rule = Satisfies(
    (value) => referencesIn(value).length > 0 || pattern.test(value),
    `It is not ${looksLike}.`,
    'Copy it again, or refer to a secret as "${NAME}".',
  );
  return withRules(line(1000), rule);
}
