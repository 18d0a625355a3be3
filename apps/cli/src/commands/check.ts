import type { CheckReport, CheckResult, MonitorCheck, Run, Runner } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT } from '../failure';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, print, printJson } from '../output/streams';
import { oneLine } from '../output/text';
import { runnerOrMonitor } from '../subject';

const UNSUCCESSFUL: Run['status'][] = ['failed', 'timed_out', 'lost', 'refused'];

export async function check(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const waiting = <Result>(check: Promise<Result>): Promise<Result> => withWaitingLine(`Checking ${name}`, check);
  await runnerOrMonitor(
    name,
    async () => printReport(await waiting(client.check(name)), await client.runner(name), options),
    async () => printAttempts(name, await waiting(client.checkMonitor(name)), options),
  );
}

function printAttempts(name: string, result: MonitorCheck, options: Options): void {
  process.exitCode = result.passed ? 0 : EXIT.failed;
  if (options.json) return printJson(result);
  for (const { probe, passed, duration_ms, error } of result.attempts) {
    print(
      oneLine(`${passed ? 'passed' : 'FAILED'} ${probe}, in ${Math.round(duration_ms)} ms${error ? `: ${error}` : ''}`),
      passed ? undefined : 'red',
    );
  }
  for (const probe of result.silent) print(`SILENT ${probe}: its prober did not answer`, 'yellow');
  print(`${name} ${result.passed ? 'passed' : 'did not pass'}.`, 'bold');
}

function printReport(report: CheckReport, { state, last_run }: Runner, options: Options): void {
  process.exitCode = report.exit_code;
  if (options.json) return printJson(report);

  report.results.forEach(printCheck);
  if (report.results.length === 0) print(`No check applies to ${report.runner} now.`);
  else if (report.exit_code !== 0) print(`${report.runner} is not healthy.`, 'bold');
  else if (state !== 'active') print(`${report.runner} passes its checks, but it is ${state}.`, 'bold');
  else if (last_run && UNSUCCESSFUL.includes(last_run.status)) {
    print(`${report.runner} passes its checks, but its last run did not succeed.`, 'bold');
    note(`See \`midwatch runs ${report.runner}\`.`);
  } else print(`${report.runner} is healthy.`, 'bold');
}

/** The detail is the point, so it is not cut to fit a table. */
function printCheck({ passed, layer, name, detail }: CheckResult): void {
  print(oneLine(`${passed ? 'passed' : 'FAILED'} ${layer}, ${name}: ${detail}`), passed ? undefined : 'red');
}
