import {
  mapStrings,
  type Channel,
  type MonitorDefinition,
  type OutputTarget,
  type RunnerDefinition,
  type Settings,
} from '#libs/contracts';
import { isSecretHeader, namesASecret, referencesIn, replaceUrlPasswords, replaceUrlSecrets } from './references';

/** Every other key of a channel is a secret, so a new kind of channel cannot leak one by omission. */
const PLAIN_CHANNEL_KEYS = ['type', 'to', 'chat_id'];

/** The services whose URLs are their own passwords. */
const WEBHOOK = /^https:\/\/(hooks\.slack\.com|discord(app)?\.com\/api\/webhooks|api\.telegram\.org\/bot)/i;

const LOOKS_LIKE_JSON = /^\s*(\{\s*"|\[\s*[[{"])/;
/** A string, with the colon that makes it a key, or a comma. An unended string is one piece, which keeps the search linear. */
const JSON_PIECE = /"((?:[^"\\]|\\.)*)"(\s*:)?|".*|,/gs;

/** Takes the literal secrets out of definitions, and leaves references in their place. */
export class SecretMover {
  /** The values that were taken out, by the names that now refer to them. */
  readonly moved = new Map<string, string>();

  constructor(private readonly nameFor: (value: string) => string) {}

  fromRunner(definition: RunnerDefinition): RunnerDefinition {
    const { entrypoint, first, ...rest } = definition;
    const { env, outputs, tools, with: settings, base_url } = rest;
    const moved = {
      ...(env && { env: this.fromVariables(env) }),
      ...(outputs && { outputs: outputs.map((output) => this.fromOutput(output)) }),
      ...(tools && { tools: this.fromRequests(tools) }),
      ...(settings && { with: this.fromRequests(settings) }),
      ...(base_url !== undefined && { base_url: this.fromRequests(base_url) }),
    };
    return {
      ...definition,
      ...this.fromUrls({ ...rest, ...moved }),
      ...(entrypoint !== undefined && { entrypoint: this.fromScript(entrypoint) }),
      ...(first !== undefined && { first: this.fromScript(first) }),
    };
  }

  fromSettings(settings: Settings): Settings {
    const channels = settings.channels && mapValues(settings.channels, (channel) => this.fromChannel(channel));
    const roles = settings.roles && this.fromRequests(settings.roles);
    return this.fromUrls({ ...settings, ...(channels && { channels }), ...(roles && { roles }) });
  }

  fromUrls<T>(value: T): T {
    return mapStrings(value, (text) => replaceUrlPasswords(text, (password) => this.move(password)));
  }

  /** Of a monitor, only `first` may hold one: the checks are refused if they do. */
  fromMonitor(definition: MonitorDefinition): MonitorDefinition {
    return definition.first === undefined ? definition : { ...definition, first: this.fromScript(definition.first) };
  }

  private fromVariables(env: Record<string, string>): Record<string, string> {
    return mapValues(env, (value, name) => {
      if (namesASecret(name, value)) return this.move(value);
      return LOOKS_LIKE_JSON.test(value) ? this.fromJsonText(value) : value;
    });
  }

  /** Whoever has the URL of a webhook can post to it. That of a Fibery workspace opens nothing. */
  private fromOutput(output: OutputTarget): OutputTarget {
    const { target, url, secret, token } = output;
    return {
      ...output,
      ...(url !== undefined && target !== 'fibery_task' && { url: this.move(url) }),
      ...(secret !== undefined && { secret: this.move(secret) }),
      ...(token !== undefined && { token: this.move(token) }),
    };
  }

  /** Walks settings that describe requests and programs, and goes by the key that each value is under. */
  private fromRequests<T>(value: T, key: string = '', parent: string = ''): T {
    if (typeof value === 'string') return this.fromRequestText(value, key, parent) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value)) {
      return mapValues(value as Record<string, unknown>, (inner, name) =>
        this.fromRequests(inner, name, parent === 'json' ? parent : key),
      ) as T;
    }
    return value.map((item: unknown, index) =>
      key === 'command' && typeof item === 'string'
        ? this.fromArgument(item, String(value[index - 1]))
        : this.fromRequests(item, key, parent),
    ) as T;
  }

  private fromRequestText(text: string, key: string, parent: string): string {
    if (parent === 'headers') {
      const [, scheme = '', rest = text] = /^((?:bearer|basic|token) +)(.*)$/i.exec(text) ?? [];
      return scheme !== '' || isSecretHeader(key) ? scheme + this.move(rest) : text;
    }
    if (['env', 'json'].includes(parent) && namesASecret(key.replace(/[.-]/g, '_'), text)) return this.move(text);
    if (key === 'body' && parent === '') return this.fromBody(text);
    // A program's settings are often JSON in one argument or variable.
    if (LOOKS_LIKE_JSON.test(text)) return this.fromJsonText(text);
    if (!/^https?:\/\//i.test(text)) return text;
    return WEBHOOK.test(text) ? this.move(text) : replaceUrlSecrets(text, (secret) => this.move(secret));
  }

  private fromBody(text: string): string {
    if (LOOKS_LIKE_JSON.test(text)) return this.fromJsonText(text);
    // The fields of a form are written like a query.
    return replaceUrlSecrets(`?${text}`, (secret) => this.move(secret)).slice(1);
  }

  /** It is not parsed: a reference may stand for a number, and what is sent must stay the same to the byte. */
  private fromJsonText(text: string): string {
    let name = '';
    return text.replace(JSON_PIECE, (piece, inner: string | undefined, colon: string | undefined) => {
      const key = name;
      name = colon === undefined ? '' : (inner ?? '');
      if (inner === undefined || colon !== undefined) return piece;
      return `"${this.fromRequestText(inner, key, 'json')}"`;
    });
  }

  /** Both `--api-key=VALUE` and `--api-key VALUE`. */
  private fromArgument(argument: string, before: string): string {
    const [, start = '', value = argument] = /^(--?[\w-]+=)(.*)$/s.exec(argument) ?? [];
    const option = start === '' && !argument.startsWith('-') ? before : start.slice(0, -1);
    const isSecret = /^--?[\w-]+$/.test(option) && namesASecret(option.replaceAll('-', '_'), value);
    return start + (isSecret ? this.move(value) : this.fromRequests(value));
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
