// The keys of a runbook that only a skill has.
import { isAbsolute, resolve } from 'node:path';
import { Matches } from 'class-validator';
import { DEFAULT_GUARDRAILS, type Guardrails, type HttpHost, type McpServer, type Tools } from '#libs/contracts';
import {
  atMostEntries,
  count,
  exactlyOne,
  filledList,
  flag,
  headers,
  hostAndPort,
  isMap,
  Key,
  type Kind,
  line,
  listOfAtMost,
  mapOf,
  method,
  nested,
  optional,
  orBare,
  postgresUrl,
  Satisfies,
  says,
  text,
  tidied,
  url,
  variableName,
  verbatim,
  withoutRepeats,
  withRules,
} from '#libs/file-keys';
import { isPinned } from '#libs/skills';

/** `name@version` as it is, or a folder as an absolute path. */
export const skill: Kind = withRules(
  tidied(line(4096), (value, folder) => {
    if (isPinned(value.toLowerCase())) return value.toLowerCase();
    if (value === '' || /^[~$]/.test(value) || /^[\w-]+@[\w.]*$/.test(value)) return value;
    const path = value.replace(/(^|\/)SKILL\.md$/i, '$1.');
    return folder === undefined && !isAbsolute(path) ? path : resolve(folder ?? '/', path);
  }),
  Satisfies(
    (value) => isPinned(value) || isAbsolute(value),
    'It is neither a folder beside a runbook nor a published version.',
    'Write ./folder in a file, or name@version with a number, as in seo-audit@2. Neither ~ nor $NAME is expanded.',
  ),
);

class HttpHostKeys implements HttpHost {
  @Key(hostAndPort(), "A name or an address, with its port unless that is the scheme's own.", 'Add the host.')
  host!: string;

  @Key(
    withoutRepeats(filledList(20, method(), 'List some, or remove it.')),
    'The methods to allow. Default: GET and HEAD.',
  )
  methods?: string[];

  @Key(headers(), 'Sent to this host alone. The model never sees them.')
  headers?: Record<string, string>;
}

const table = withRules(
  line(127),
  Matches(/^[^\s.",*]+(\.[^\s.",*]+)?$/, says('It is not a table.', 'List each one as table or schema.table.')),
);

const LIST_TABLES = 'List the tables that it may read.';

class SqlKeys {
  @Key(postgresUrl(), 'The PostgreSQL database. Default: `state_store`.')
  database?: string;

  @Key(withoutRepeats(filledList(200, table, LIST_TABLES)), 'The tables that it may read.', LIST_TABLES)
  tables!: string[];
}

const words = filledList(100, verbatim(8192), 'List the program and its arguments.');

/** No shell runs it, so one line is split at its spaces only where a shell would do nothing more. */
const program: Kind = {
  ...words,
  read(value, place) {
    if (typeof value !== 'string') return words.read(value, place);
    if (!/['"\\|;<>&]|^\s*$/.test(value)) return words.read(value.trim().split(/\s+/), place);
    place.refuse('No shell reads this line.', 'List the program and each argument, as in [node, "my server.js"].');
    return undefined;
  },
};

class McpServerKeys implements McpServer {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['args', 'command'],
    ['tools', 'only'],
  ]);

  @Key(program, 'A program and its arguments, started in `cwd`, that speaks MCP over stdio.')
  command?: string[];

  @Key(mapOf(variableName, verbatim(65_536), 'MODE: nightly'), "The program's environment variables.")
  env?: Record<string, string>;

  @Key(url(), 'A server that speaks MCP over HTTP.')
  url?: string;

  @Key(headers(), 'Sent to `url`.')
  headers?: Record<string, string>;

  @Key(withoutRepeats(filledList(200, line(200), 'List some, or remove it.')), 'The tools to allow. Default: all.')
  only?: string[];
}

const mcpServer = orBare(
  nested(McpServerKeys, (keys, place, body) => {
    exactlyOne(McpServerKeys, ['command', 'url'], body, place);
    if (keys.env && keys.url) place.at('env').refuse('Only a "command" has variables.', 'Use "headers" with "url".');
    if (keys.headers && keys.command) place.at('headers').refuse('Only a "url" has headers.', 'Use "env" instead.');
  }),
  (value) => (/^https?:\/\//i.test(value) ? { url: value } : { command: value }),
);

const serverName = withRules(
  text(32),
  Matches(/^[A-Za-z0-9][\w-]*$/, says('It cannot be part of the name of a tool.', 'Use letters, digits, _ and -.')),
);

const httpHost = orBare(nested(HttpHostKeys), (host) => ({ host }));

class ToolKeys implements Tools {
  @Key(listOfAtMost(100, httpHost), 'The hosts that it may call.')
  http?: HttpHost[];

  @Key(optional(SqlKeys), 'The tables that it may query, read-only.')
  sql?: Tools['sql'];

  @Key(atMostEntries(20, mapOf(serverName, mcpServer, 'docs: { url: … }')), 'MCP servers, by name.')
  mcp?: Record<string, McpServer>;

  @Key(flag(), 'It may list the outputs that Midwatch keeps. Default: false.')
  read_outputs?: boolean;

  @Key(flag(), "It may run the skill's own scripts. Default: false.")
  scripts?: boolean;
}

const toolMap = optional(ToolKeys);
const SWITCHES = ['read_outputs', 'scripts'];

/** A map, or a list such as `[scripts, { http: example.org }]`. */
export const tools: Kind = {
  ...toolMap,
  schema: { anyOf: [toolMap.schema, { type: 'array', items: { anyOf: [{ enum: SWITCHES }, toolMap.schema] } }] },
  read(value, place) {
    if (!Array.isArray(value) && typeof value !== 'string') return toolMap.read(value, place);
    const entries = [value as unknown]
      .flat()
      .flatMap((item): [string, unknown][] => (isMap(item) ? Object.entries(item) : [[String(item), true]]));
    const merged = Object.fromEntries(entries);
    if (Object.keys(merged).length === entries.length) return toolMap.read(merged, place);
    place.refuse('A tool is listed twice.', 'Give each once, as in "http: [a.example.org, b.example.org]".');
    return undefined;
  },
};

class GuardrailKeys implements Guardrails {
  @Key(count(1, 1_000_000_000), 'The most input and output tokens of all its model calls.')
  max_tokens: number = DEFAULT_GUARDRAILS.max_tokens;

  @Key(count(1, 1000), 'The most model calls.')
  max_iterations: number = DEFAULT_GUARDRAILS.max_iterations;
}

export const guardrails: Kind = optional(GuardrailKeys);
