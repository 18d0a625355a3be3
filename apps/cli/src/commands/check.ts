import type { CheckResult } from '#libs/contracts';
import { clientFor } from '../connection';
import type { Options } from '../options';
import { print, printJson } from '../output/streams';
import { oneLine } from '../output/text';

export async function check(name: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const report = await client.check(name);
  process.exitCode = report.exit_code;
  if (options.json) return printJson(report);

  report.results.forEach(printCheck);
  if (report.results.length === 0) print(`No check applies to ${report.runner} now.`);
  else print(`${report.runner} is ${report.exit_code === 0 ? 'healthy' : 'not healthy'}.`, 'bold');
}

/** The detail is the point, so it is not cut to fit a table. */
function printCheck({ passed, layer, name, detail }: CheckResult): void {
  print(oneLine(`${passed ? 'passed' : 'FAILED'} ${layer}, ${name}: ${detail}`), passed ? undefined : 'red');
}
