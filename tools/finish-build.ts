// The steps of the build that follow `tsc`.
import { writeFileSync } from 'node:fs';
import { createGenerator } from 'ts-json-schema-generator';
import { runbookSchema } from '#libs/manifest';

const api = createGenerator({ path: 'libs/contracts/src/{api,incidents,definitions}.ts', skipTypeCheck: true });
writeFileSync('dist/api.schema.json', JSON.stringify(api.createSchema('*')));
writeFileSync('dist/runbook.schema.json', JSON.stringify(runbookSchema(), null, 2));
