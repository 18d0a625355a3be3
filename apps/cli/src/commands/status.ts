import type { Runner, Status } from '#libs/contracts';
import { connect } from '../connection';
import type { Options } from '../options';
import { note, print, printJson } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { count, seconds } from '../output/text';

const COLUMNS: Columns<Runner> = {
  RUNNER: (runner) => runner.name,
  STATE: (runner) => runner.state,
  'LAST RUN': (runner) => runner.last_run?.status,
  AT: ({ last_run }) => last_run && seconds(last_run.started_at ?? last_run.queued_at),
  'NEXT SLOT': ({ next_slot }) => next_slot && seconds(next_slot),
  SCHEDULE: ({ schedule, timezone }) => schedule && (timezone === 'UTC' ? schedule : `${schedule} (${timezone})`),
};

const MONITOR_COLUMNS: Columns<Status['monitors'][number]> = {
  MONITOR: (monitor) => monitor.name,
  STATE: ({ paused, state }) => (paused ? 'paused' : state),
};

export async function status(options: Options): Promise<void> {
  const { client, url, local } = await connect(options);
  const status = await client.status();
  if (options.json) return printJson({ ...status, url, nats: local?.nats });

  print(`Midwatch ${status.version} at ${url}`);
  if (status.runners.length > 0) await printTable(status.runners, COLUMNS, ['SCHEDULE', 'AT']);
  else if (status.monitors.length === 0)
    print('No runners yet. `midwatch init` writes a runbook, and `midwatch apply .` saves it.');
  if (status.monitors.length > 0) await printTable(status.monitors, MONITOR_COLUMNS);
  for (const { name, state, ping_url } of status.runners) {
    if (ping_url) print(`${name} is pinged at ${ping_url}`);
    if (state === 'killed') print(`${name} is killed. \`midwatch revive ${name}\` undoes that.`, 'red');
    if (state === 'frozen') print(`${name} is frozen. Mend its state, then \`midwatch unfreeze ${name}\`.`, 'red');
  }
  if (status.open_incidents > 0) {
    print(`${count(status.open_incidents, 'open incident')}: see \`midwatch incidents\`.`, 'red');
  }
  for (const warning of status.warnings) note(`warning: ${warning}`);
}
