import type { Client } from '#libs/client';
import { NAME, type Why } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { note, print, printJson } from '../output/streams';
import { oneLine, seconds } from '../output/text';
import { runnerOrMonitor } from '../subject';

export async function why(idOrName: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const name = idOrName.toLowerCase();
  // An incident's id has dots, which no name has.
  const why = await client.why(NAME.test(name) ? await newestIncident(client, name) : idOrName);
  if (options.json) return printJson(why);

  const { incident_id, subject, class: kind, status, paged, symptom } = why.incident;
  section(`Incident ${incident_id} of ${subject}: ${kind}, ${status}, ${paged ? 'paged' : 'not paged'}`, [symptom]);
  section('Decision', decision(why));
  section(
    'Evidence',
    why.evidence.map(({ at, run_id, symptom }) => [seconds(at), run_id, symptom].filter(Boolean).join(' ')),
  );
  section('Notices', why.notices.map(noticeLine));
  const runId = why.evidence.findLast(({ run_id }) => run_id)?.run_id;
  if (runId) note(`\`midwatch logs ${runId}\` prints the output of the last of these runs.`);
}

async function newestIncident(client: Client, subject: string): Promise<string> {
  const [newest] = await client.incidents(1, { subject });
  if (newest) return newest.incident_id;
  await runnerOrMonitor<unknown>(
    subject,
    () => client.runner(subject),
    () => client.monitor(subject),
  );
  throw new Failure(EXIT.failed, `${subject} has had no incident. \`midwatch check ${subject}\` says how it is now.`);
}

function decision({ incident, rule, answers, held_by, prompt_change }: Why): string[] {
  const word = (answer: boolean): string => (answer ? 'yes' : 'no');
  const version = prompt_change
    ? `prompt_version changed from ${prompt_change.from} to ${prompt_change.to} before the failures.`
    : 'No change of prompt_version was seen.';
  return [
    `Rule: ${rule}`,
    `Is the loop stopped? ${word(answers.loop_stopped)}`,
    `Is someone waiting for the work? ${word(answers.someone_waiting)}`,
    `Will it recover by itself? ${word(answers.recovers_by_itself)}`,
    ...(held_by ? [`Its page was held by: ${held_by}`] : []),
    ...(incident.class === 'monitor' ? [] : [version]),
  ];
}

function noticeLine({ at, kind, channel, outcome, detail }: Why['notices'][number]): string {
  return `${seconds(at)} ${kind}${channel ? ` to ${channel}` : ''}: ${outcome}${detail ? ` (${detail})` : ''}`;
}

function section(heading: string, lines: string[]): void {
  print(heading, 'bold');
  for (const line of lines.length > 0 ? lines : ['None.']) print(`  ${oneLine(line)}`);
}
