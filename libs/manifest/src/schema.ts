import { builtinKeys } from '#libs/builtins';
import { BUILTINS, CHECK_TYPES } from '#libs/contracts';
import { type JsonSchema, schemaOf } from '#libs/file-keys';
import { MonitorKeys } from './monitor';
import { NAME_KEYS, RunbookKeys, WORK_KEYS } from './runbook';
import { SettingsKeys } from './settings';

const eachRequired = (keys: readonly string[]): JsonSchema[] => keys.map((key) => ({ required: [key] }));
const IS_EXTERNAL: JsonSchema = { required: ['external'], properties: { external: { const: true } } };
const BUILTIN_SETTINGS: JsonSchema[] = BUILTINS.filter((builtin) => builtin !== 'noop').map((builtin) => ({
  if: { required: ['builtin'], properties: { builtin: { const: builtin } } },
  then: { properties: { with: builtinKeys(builtin).schema } },
}));

/** A JSON Schema of one YAML document, for editors. It checks shapes; crons, zones, URLs and most rules between keys need `checkDocument`. */
export function runbookSchema(): JsonSchema {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Midwatch runbook, monitor or the settings',
    type: 'object',
    if: { anyOf: eachRequired([...NAME_KEYS, ...WORK_KEYS]) },
    then: {
      ...schemaOf(RunbookKeys),
      allOf: [
        { oneOf: eachRequired(NAME_KEYS) },
        { oneOf: [...eachRequired(['entrypoint', 'skill', 'builtin']), IS_EXTERNAL] },
        ...BUILTIN_SETTINGS,
      ],
    },
    else: {
      if: { anyOf: eachRequired(['monitor', ...CHECK_TYPES]) },
      then: { ...schemaOf(MonitorKeys), oneOf: eachRequired(CHECK_TYPES) },
      else: schemaOf(SettingsKeys),
    },
  };
}
