// A monitor travels to its probers and stays in the log, so it holds neither a secret nor a reference to one.
import { type Kind, type Place, Satisfies, withRules } from '#libs/file-keys';
import { isSecretHeader, referencesIn, replaceUrlSecrets } from '#libs/secrets';

const ON_THE_PROBER = "a target's credentials live only on the prober.";
const USE_A_CREDENTIAL =
  'Give the prober the credential, bound to this origin (see docs/probers.md), and name it here as "credential: NAME".';

export function withoutReferences(kind: Kind): Kind {
  const hasNone = (value: string): boolean => referencesIn(value).length === 0;
  return withRules(kind, Satisfies(hasNone, `A monitor cannot refer to a secret: ${ON_THE_PROBER}`, USE_A_CREDENTIAL));
}

export function withoutUrlSecrets(url: Kind): Kind {
  const hasNone = (value: string): boolean =>
    replaceUrlSecrets(value, () => '') === value && !/^\w+:\/\/[^/?#]*@/.test(value);
  return withRules(
    withoutReferences(url),
    Satisfies(hasNone, `The URL holds a login or a key, and ${ON_THE_PROBER}`, USE_A_CREDENTIAL),
  );
}

/** The fields of a form are written like a query. */
export function withoutFormSecrets(body: Kind): Kind {
  const hasNone = (value: string): boolean => replaceUrlSecrets(`?${value}`, () => '') === `?${value}`;
  return withRules(
    withoutReferences(body),
    Satisfies(hasNone, `The body holds a password or a key, and ${ON_THE_PROBER}`, USE_A_CREDENTIAL),
  );
}

export function refuseSecretHeaders(headers: Record<string, string | undefined>, place: Place): void {
  for (const [name, value = ''] of Object.entries(headers)) {
    if (isSecretHeader(name) || referencesIn(value).length > 0 || /^bearer /i.test(value)) {
      place.at(name).refuse(`The header holds a secret, and ${ON_THE_PROBER}`, USE_A_CREDENTIAL);
    }
  }
}
