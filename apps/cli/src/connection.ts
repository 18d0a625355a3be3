import { Client } from '#libs/client';
import type { LocalInstallation } from '#libs/embedded';
import { EXIT, Failure, START_IT } from './failure';
import type { Options } from './options';

interface Connection {
  client: Client;
  /** Where this command reaches it. Behind a proxy, that is not where its gateway listens. */
  url: string;
  /** Set for an installation that was found by its data folder. */
  local?: LocalInstallation;
}

export function isRemote({ data }: Options): boolean {
  return data === undefined && Boolean(process.env.MIDWATCH_URL);
}

/** Finds the installation that the options and the environment name. It sends nothing yet. */
export async function connect(options: Options): Promise<Connection> {
  if (isRemote(options)) {
    const url = givenUrl();
    const token = givenToken();
    if (token) return { client: new Client({ url, token }), url };
    throw new Failure(
      EXIT.usage,
      'MIDWATCH_URL is set, and MIDWATCH_TOKEN is not. Set it to a token from `midwatch tokens create`.',
    );
  }

  const { dataFolder, readInstallation, readStored } = await import('#libs/embedded');
  const folder = dataFolder(options.data);
  const local = readInstallation(folder);
  if (!local) {
    const problem = readStored(folder) ? 'Midwatch has not been started yet' : 'There is no Midwatch installation';
    throw new Failure(EXIT.unreachable, `${problem} in ${folder}.\n${START_IT}`);
  }
  // Beside MIDWATCH_URL, the token is that other installation's.
  const token = process.env.MIDWATCH_URL ? undefined : givenToken();
  return { client: new Client({ url: local.url, token: token ?? local.token }), url: local.url, local };
}

export async function clientFor(options: Options): Promise<Client> {
  return (await connect(options)).client;
}

function givenUrl(): string {
  const text = process.env.MIDWATCH_URL?.trim() ?? '';
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The client adds the API's prefix itself.
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return text.replace(/(\/api\/v1)?\/*$/, '');
  throw new Failure(
    EXIT.usage,
    'MIDWATCH_URL must be an http or https URL with no user or password, such as https://midwatch.example.org.',
  );
}

function givenToken(): string | undefined {
  const token = process.env.MIDWATCH_TOKEN?.trim();
  if (!token) return undefined;
  if (/^[\x20-\x7e]+$/.test(token)) return token;
  throw new Failure(EXIT.usage, 'MIDWATCH_TOKEN has characters that no token has. Copy it again.');
}
