// The keys of a runbook that are checked before a run starts.
import type { Credential, InputSource } from '#libs/contracts';
import {
  date,
  dollars,
  duration,
  exactlyOne,
  Key,
  type Kind,
  line,
  nested,
  optional,
  path,
  Satisfies,
  text,
  url,
  variableName,
  withRules,
} from '#libs/file-keys';
import { parseKeyExpression } from '#libs/runs';
import { CHANNEL_NAME_CHARS } from './channels';

export const COMMAND_CHARS = 65_536;

class BudgetKeys {
  @Key(dollars(), 'The most that one run may spend.')
  per_run_usd?: number;

  @Key(dollars(), "The most that its runs may spend in a day, by the runner's time zone.")
  per_day_usd?: number;
}

export const budget: Kind = optional(BudgetKeys);

function isKeyExpression(expression: string): boolean {
  try {
    parseKeyExpression(expression);
    return true;
  } catch {
    return false;
  }
}

export const idempotencyKey: Kind = withRules(
  line(1000),
  Satisfies(
    isKeyExpression,
    'It is not a key expression.',
    'Write sha256(a + b), with up to 20 of input_revision, prompt_version, slot and input.<field>.',
  ),
);

class CredentialKeys implements Credential {
  @Key(line(100), 'What notices call it.', 'Add a name, such as "name: ledger-api".')
  name!: string;

  @Key(variableName, "The variable, in the command's environment, that holds it.")
  env?: string;

  @Key(date(), 'The day from whose start, in UTC, it no longer works.')
  expires?: string;

  @Key(line(CHANNEL_NAME_CHARS), 'Who rotates it.')
  owner?: string;

  @Key(text(1000), 'How to rotate it.')
  rotate?: string;
}

export const credential: Kind = nested(CredentialKeys);

class InputKeys implements InputSource {
  @Key(path(), 'A file that holds the input.')
  file?: string;

  @Key(url(), 'A URL that serves the input.')
  url?: string;

  @Key(text(COMMAND_CHARS), 'A command that prints the input.')
  command?: string;

  @Key(path(), 'A JSON Schema that the input must satisfy.')
  schema?: string;

  @Key(duration(1), 'An input that is older than this is stale.')
  max_age?: number;
}

export const input: Kind = optional(InputKeys, (keys, place, body) => {
  exactlyOne(InputKeys, ['file', 'url', 'command'], body, place);
  if (keys.command !== undefined && keys.max_age !== undefined) {
    place
      .at('max_age')
      .refuse("A command's output has no age.", 'Remove it, or take the input from a "file" or a "url".');
  }
});
