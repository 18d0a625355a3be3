import { Refusal } from '#libs/contracts';

const PREFIX = 'MIDWATCH_CREDENTIAL_';
const FORM = /^(https?:\/\/[^\s/?#@]+)\/?\s+([\w-]+):\s*([\x20-\x7e]+)$/i;

/** One request header, for one origin. */
export interface Credential {
  origin: string;
  header: string;
  value: string;
}

/** By the name of its variable. */
export type Credentials = ReadonlyMap<string, Credential>;

function variableFor(name: string): string {
  return PREFIX + name.toUpperCase().replace(/\W/g, '_');
}

export function credentialsIn(env: NodeJS.ProcessEnv): Credentials {
  const credentials = new Map<string, Credential>();
  for (const [variable, text] of Object.entries(env)) {
    if (!variable.startsWith(PREFIX) || !text) continue;
    const [, origin = '', header = '', value = ''] = FORM.exec(text.trim()) ?? [];
    if (!URL.canParse(origin)) {
      const example = 'https://api.example.org Authorization: Bearer TOKEN';
      throw new Refusal('invalid', `Set ${variable} to an origin with no path and then a header, as in "${example}".`);
    }
    const credential = { origin: new URL(origin).origin, header: header.toLowerCase(), value };
    credentials.set(variableFor(variable.slice(PREFIX.length)), credential);
  }
  return credentials;
}

export function credentialFor(credentials: Credentials, name: string, origin: string): Credential {
  const credential = credentials.get(variableFor(name));
  if (!credential) throw new Error(`this prober has no credential "${name}": set ${variableFor(name)} on it`);
  if (credential.origin !== origin) {
    throw new Error(`the credential "${name}" is bound to ${credential.origin}, and is not sent to ${origin}`);
  }
  return credential;
}
