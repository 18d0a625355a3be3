import type { JsonSchema } from './keys/kind';
import { schemaOf } from './keys/section';
import { COMMAND_KEYS, NAME_KEYS, RunbookKeys } from './runbook';
import { SettingsKeys } from './settings';

const eachRequired = (keys: readonly string[]): JsonSchema[] => keys.map((key) => ({ required: [key] }));

/** A JSON Schema of one YAML document, for editors. It checks shapes; crons, zones and URLs need `checkDocument`. */
export function runbookSchema(): JsonSchema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Midwatch runbook, or the settings',
    type: 'object',
    if: { anyOf: eachRequired([...NAME_KEYS, 'entrypoint', 'builtin']) },
    then: {
      ...schemaOf(RunbookKeys),
      allOf: [{ oneOf: eachRequired(NAME_KEYS) }, { oneOf: eachRequired(['entrypoint', 'builtin']) }],
      dependencies: Object.fromEntries(COMMAND_KEYS.map((key) => [key, ['entrypoint']])),
    },
    else: schemaOf(SettingsKeys),
  };
}
