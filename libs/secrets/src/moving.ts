import { mapStrings, type Channel, type RunnerDefinition, type Settings } from '#libs/contracts';
import { namesASecret, referencesIn, replaceUrlPasswords } from './references';

/** Every other key of a channel is a secret, so a new kind of channel cannot leak one by omission. */
const PLAIN_CHANNEL_KEYS = ['type', 'to', 'chat_id'];

/** Takes the literal secrets out of definitions, and leaves references in their place. */
export class SecretMover {
  /** The values that were taken out, by the names that now refer to them. */
  readonly moved = new Map<string, string>();

  constructor(private readonly nameFor: (value: string) => string) {}

  fromRunner(definition: RunnerDefinition): RunnerDefinition {
    const env =
      definition.env &&
      mapValues(definition.env, (value, name) => (namesASecret(name, value) ? this.move(value) : value));
    const { entrypoint, first, ...rest } = definition;
    return {
      ...definition,
      ...this.fromUrls(env ? { ...rest, env } : rest),
      ...(entrypoint !== undefined && { entrypoint: this.fromScript(entrypoint) }),
      ...(first !== undefined && { first: this.fromScript(first) }),
    };
  }

  fromSettings(settings: Settings): Settings {
    const channels = settings.channels && mapValues(settings.channels, (channel) => this.fromChannel(channel));
    return this.fromUrls(channels ? { ...settings, channels } : settings);
  }

  fromUrls<T>(value: T): T {
    return mapStrings(value, (text) => replaceUrlPasswords(text, (password) => this.move(password)));
  }

  private fromChannel(channel: Channel): Channel {
    const secrets = Object.entries(channel).filter(([key]) => !PLAIN_CHANNEL_KEYS.includes(key)) as [string, string][];
    return { ...channel, ...mapValues(Object.fromEntries(secrets), (value) => this.move(value)) };
  }

  /** A password that the shell fills in, such as `$DB_PASSWORD`, is no literal. */
  private fromScript(script: string): string {
    return replaceUrlPasswords(script, (password) => (/^'?"?\$[\w{(]/.test(password) ? password : this.move(password)));
  }

  /** A value with a reference in it already says where its secret part is. */
  private move(value: string): string {
    if (value === '' || referencesIn(value).length > 0) return value;
    const name = this.nameFor(value);
    this.moved.set(name, value);
    return `\${${name}}`;
  }
}

function mapValues<T>(record: Record<string, T>, change: (value: T, key: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
