// Reads the public surface off the build in dist/.
import { join } from 'node:path';
import type { Command } from 'commander';
import { FEED_SUBJECT, IMPORTED_SUBJECT } from '#libs/bus';
import { EVENTS_STREAM, REFUSAL_CODES, type CheckResult } from '#libs/contracts';
import { exitCodeOf } from '#libs/health';
import type { Service } from '#libs/host';
import { built, builtDocuments, builtProgram, builtRoutes, builtVariables, DIST } from './build';
import { listExports } from './exports';
import { ABSENT, add, type Listing } from './listing';
import { Shapes, type Schema } from './shapes';

export function survey(): Listing {
  const listing: Listing = new Map();
  listCommand(listing, builtProgram(), 'midwatch');
  for (const list of [listExitCodes, listRoutes, listEvents, listFileKeys, listVariables, listPackage]) list(listing);
  return listing;
}

function listCommand(listing: Listing, command: Command, path: string): void {
  add(listing, `command ${path}`, ...command.aliases());
  for (const [index, { required, variadic, argChoices = ['text'] }] of command.registeredArguments.entries()) {
    const values = [...argChoices, ...(variadic ? ['several'] : []), ...(required ? [] : [ABSENT])];
    add(listing, `argument ${path} ${index + 1}`, ...values);
  }
  for (const option of command.options.filter(({ hidden }) => !hidden)) {
    const { long, short, required, optional, variadic, mandatory, argChoices = ['text'] } = option;
    const values = [...(required || optional ? argChoices : []), ...(required ? [] : ['bare'])];
    for (const flag of [long, short].filter(Boolean))
      add(listing, `flag ${path} ${flag}`, ...values, ...(variadic ? ['several'] : []), ...(mandatory ? [] : [ABSENT]));
  }
  for (const child of command.commands) listCommand(listing, child, `${path} ${child.name()}`);
}

function listExitCodes(listing: Listing): void {
  const { EXIT } = built<{ EXIT: object }>('./apps/cli/src/failure');
  const codeOf = (layer: CheckResult['layer'], dependency?: CheckResult['dependency']): number =>
    exitCodeOf([{ layer, dependency, name: '', passed: false, detail: '' }]);
  const check = {
    liveness: codeOf('liveness'),
    model: codeOf('readiness', 'model'),
    state_store: codeOf('readiness', 'state_store'),
    tool: codeOf('readiness', 'tool'),
    productivity: codeOf('productivity'),
  };
  for (const [of, codes] of Object.entries({ any: EXIT, check, run: REFUSAL_CODES }))
    for (const [name, code] of Object.entries(codes)) add(listing, `exit ${of} ${name}`, String(code));
}

function listRoutes(listing: Listing): void {
  const { definitions } = built<Schema>('./api.schema.json');
  const [requests, replies] = [new Shapes(listing, 'request', definitions), new Shapes(listing, 'reply', definitions)];
  for (const route of builtRoutes()) {
    const { role, query, body, uploads, reply, batch, headers = {}, produces = 'application/json' } = route;
    const key = `route ${route.method} ${route.path}`;
    const note = (part: string, ...values: (string | undefined)[]): void => {
      for (const value of values) if (value) add(listing, `${key} (${part})`, value);
    };
    note('role', role ?? 'none');
    note('query', query && requests.named(query));
    note('body', uploads, body && requests.named(body), batch && requests.named(batch.body));
    note('headers', ...Object.keys(headers));
    note(
      'reply',
      `${route.status ?? 200} ${produces}`,
      reply && replies.named(reply),
      batch && replies.named(batch.reply),
    );
  }
  replies.named('Problem');

  // Ingest answers pings and probers by itself, under these.
  for (const { prefix } of built<{ service: Service }>('./apps/ingest/src').service.mounts ?? [])
    add(listing, `route * ${prefix}*`);
  for (const name of ['PollRequest', 'AttemptsRequest']) requests.named(name);
  for (const name of ['PollReply', 'AttemptsReply', 'WatchNotice']) replies.named(name);
}

function listEvents(listing: Listing): void {
  const { definitions, properties, required } = built<Schema>('./events.schema.json');
  const shapes = new Shapes(listing, 'event', definitions);
  shapes.list('CloudEvent', { type: 'object', properties, required });
  for (const [type, data] of Object.entries(definitions?.EventData?.properties ?? {})) shapes.list(type, data);
  add(listing, 'nats stream', EVENTS_STREAM);
  add(listing, 'nats subjects', `${FEED_SUBJECT}>`, `${IMPORTED_SUBJECT}>`);
}

function listFileKeys(listing: Listing): void {
  for (const [name, keys] of Object.entries(builtDocuments())) new Shapes(listing, 'file').list(name, keys);
}

function listVariables(listing: Listing): void {
  for (const name of builtVariables()) add(listing, `variable ${name}`);
}

function listPackage(listing: Listing): void {
  const { bin, exports } = built<Record<'bin' | 'exports', object>>('../package.json');
  add(listing, 'package bin', ...Object.keys(bin));
  add(listing, 'package exports', ...Object.keys(exports));
  listExports(listing, join(DIST, 'libs/client/src/package.d.ts'));
}
