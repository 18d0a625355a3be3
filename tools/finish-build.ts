// The steps of the build that follow `tsc`.
import { writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';
import { runbookSchema } from '#libs/manifest';
import { eventSchema } from './event-schema';

const api = createGenerator({
  path: 'libs/contracts/src/{api/*,archives,backtest,budgets,builtins,channels,checks,collections,dead-letters,definitions,digests,handling,incidents,monitors,outputs,probes,sessions,settings,skills,summaries,triggers,uptime,watchers}.ts',
  skipTypeCheck: true,
});
// OpenAPI allows no brackets in the name of a schema, so `Page<Run>` becomes `PageOfRun`.
const schemas = JSON.stringify(api.createSchema('*')).replace(/\bPage(?:<|%3C)(\w+)(?:>|%3E)/g, 'PageOf$1');
writeFileSync('dist/api.schema.json', schemas);
writeFileSync('dist/runbook.schema.json', JSON.stringify(runbookSchema(), null, 2));
writeFileSync('dist/events.schema.json', JSON.stringify(eventSchema(), null, 2));
