// The keys of a runbook that the checker acts on.
import type { Counter, Dependency, HealthRules, Reconcile } from '#libs/contracts';
import {
  atMostOne,
  type Between,
  count,
  duration,
  exactlyOne,
  glob,
  Key,
  type Kind,
  line,
  listOfAtMost,
  mentions,
  nested,
  oneOf,
  optional,
  postgresUrl,
  text,
  url,
} from '#libs/file-keys';
import { COMMAND_CHARS } from './preconditions';

const COUNTERS = ['sql', 'command', 'files'];
const MAX_COUNT = 1_000_000_000_000;

class CounterKeys implements Counter {
  @Key(text(COMMAND_CHARS), 'A query that gives one number.')
  sql?: string;

  @Key(postgresUrl(), 'The database for `sql`. Default: `state_store`.')
  database?: string;

  @Key(text(COMMAND_CHARS), 'A command that prints one number.')
  command?: string;

  @Key(glob(), 'A glob, whose files are counted.')
  files?: string;
}

const databaseHasQuery: Between<Counter> = (keys, place, body) => {
  if (keys.database !== undefined && !mentions(CounterKeys, body, 'sql')) {
    place.at('database').refuse('Only "sql" uses a database.', 'Add the query as "sql", or remove "database".');
  }
};

const counter = nested(CounterKeys, (keys, place, body) => {
  exactlyOne(CounterKeys, COUNTERS, body, place);
  databaseHasQuery(keys, place, body);
});

class ProductivityKeys extends CounterKeys {
  @Key(duration(1), 'The stretch of time that is counted.', 'Add one that spans a few runs, such as "window: 3h".')
  window!: number;

  @Key(count(1, MAX_COUNT), 'Less than this in a window is a failure.')
  min: number = 1;
}

const productivity = optional(ProductivityKeys, (keys, place, body) => {
  atMostOne(COUNTERS, body, place);
  databaseHasQuery(keys, place, body);
});

class DependencyKeys implements Dependency {
  @Key(line(100), 'What notices call it.', 'Add a name, such as "name: ledger".')
  name!: string;

  @Key(oneOf(['model', 'tool']), 'A model that is not ready pages; a tool is logged first.')
  kind: Dependency['kind'] = 'tool';

  @Key(url(), 'Answers a cheap call that changes nothing.', 'Add the URL to call.')
  url!: string;

  @Key(line(100), "One of the runner's credentials, which is sent as a bearer token.")
  credential?: string;
}

class HealthKeys implements HealthRules {
  @Key(duration(1), 'The time between two checks. Default: `step_interval`, else 5m.')
  every?: number;

  @Key(duration(1), 'The usual time between two heartbeats. Three times as long without one is a failure.')
  step_interval?: number;

  @Key(listOfAtMost(20, nested(DependencyKeys)), 'What must answer before a run starts.')
  readiness?: Dependency[];

  @Key(productivity, 'How much it must produce. With no counter, what its runs report is counted.')
  productivity?: HealthRules['productivity'];
}

export const health: Kind = optional(HealthKeys);

const ADD_A_COUNTER = 'Add it, with one of "sql", "command" and "files".';

class ReconcileKeys implements Reconcile {
  @Key(counter, 'Counts what there is to copy.', ADD_A_COUNTER)
  source!: Counter;

  @Key(counter, 'Counts what was copied.', ADD_A_COUNTER)
  destination!: Counter;

  @Key(count(0, MAX_COUNT), 'How far the two counts may differ.')
  tolerance: number = 0;

  @Key(duration(1), 'The time between two comparisons.')
  every: number = 86_400;
}

export const reconcile: Kind = optional(ReconcileKeys);
