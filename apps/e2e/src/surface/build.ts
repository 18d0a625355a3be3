// What the listing and the reference both read off the build in dist/.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Command } from 'commander';
import { globSync } from 'tinyglobby';
import { DEAD_STREAM, EVENTS_STREAM, WORK_STREAM } from '#libs/contracts';
import type { Schema } from './shapes';

export const DIST = join(__dirname, '../../../..');
export const CHECKOUT = join(DIST, '..');
export const built = createRequire(join(DIST, 'index.js')) as <T>(path: string) => T;
export const NOT_THE_PRODUCT = ['apps/{bench,e2e}/**', 'libs/testing/**', 'libs/*/test/**'];
/** Names that only Midwatch's own processes pass to each other. */
const NOT_VARIABLES = [EVENTS_STREAM, WORK_STREAM, DEAD_STREAM, 'MIDWATCH_STDOUT', 'MIDWATCH_WORD_'];

export type Route = Record<'method' | 'path' | 'summary', string> &
  Partial<Record<'role' | 'query' | 'body' | 'uploads' | 'reply' | 'produces', string>> & {
    status?: number;
    batch?: { body: string; reply: string };
    headers?: Record<string, string>;
  };

export function builtProgram(): Command {
  return built<{ createProgram: () => Command }>('./apps/cli/src/grammar/program').createProgram();
}

export function builtRoutes(): Route[] {
  // Loading the controllers fills ROUTES.
  built('./apps/gateway/src');
  return built<{ ROUTES: Route[] }>('./apps/gateway/src/http/route').ROUTES;
}

/** The keys of each kind of YAML document. */
export function builtDocuments(): Record<'runbook' | 'monitor' | 'settings', Schema> {
  const schema = built<Schema>('./runbook.schema.json');
  return { runbook: schema.then, monitor: schema.else?.then, settings: schema.else?.else } as Record<string, Schema>;
}

/** Each `MIDWATCH_` variable that the product names. A family ends in `_*`. */
export function builtVariables(): Set<string> {
  const names = globSync('{apps,libs}/**/*.js', { cwd: DIST, ignore: NOT_THE_PRODUCT })
    .flatMap((file) => readFileSync(join(DIST, file), 'utf8').match(/\bMIDWATCH_[A-Z_]+/g) ?? [])
    .filter((name) => !NOT_VARIABLES.includes(name));
  return new Set(names.map((name) => name.replace(/_$/, '_*')));
}
