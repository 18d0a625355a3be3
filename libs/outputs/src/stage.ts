import {
  cut,
  OUTPUT_LIMITS,
  storable,
  type AttemptResult,
  type EventData,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type StagedOutput,
} from '#libs/contracts';
import { endAttempt, readRevision, runStream, type EndAttempt, type OpenRun } from '#libs/runs';
import { apply } from './apply';
import { keyId, outputId, outputKeyStream } from './output';

const TITLES_ANNOUNCED = 5;

interface EndWithOutputs extends EndAttempt {
  outputs?: StagedOutput[];
}

type Staged = EventData['output.staged'];

/** Ends an attempt and stages its outputs in one commit, so nothing of a run is applied unless it has succeeded. */
export function endWithOutputs(read: Read, command: EndWithOutputs, now: Date): NewEvent[] {
  const { run_id, attempt, outputs } = command;
  if (!outputs?.length) return endAttempt(read, command, now);
  const run = read(runStream, run_id);
  if (run.phase !== 'running' || run.attempt !== attempt) return endAttempt(read, command, now);

  const definition = readRevision(read, run);
  const declared = new Set(definition.outputs?.map(({ target }) => target));
  const fault = faultIn(outputs, declared);
  const fit = outputs.slice(0, OUTPUT_LIMITS.perAttempt).filter((one) => declared.has(one.target) && !excessOf(one));
  const staged = fit.map((output, index) => stage(run_id, run, definition, output, index));
  const result: AttemptResult = { ...failedFor(fault, command.result), staged: staged.length || undefined };

  if (result.status === 'succeeded') {
    const unique = withoutRepeats(read, staged);
    const produced = result.produced + unique.filter(({ status }) => status !== 'discarded').length;
    const ending = endAttempt(read, { ...command, result: { ...result, produced } }, now);
    if (ending.some((event) => event.type === 'runner.completed' && event.data.status === 'succeeded')) {
      const settled = run.dry_run ? unique.map((output) => discarded(output, 'it was a dry run')) : unique;
      return [...eventsFor(read, run_id, run, settled), ...ending];
    }
  }
  const lost = staged.map((output) => discarded(output, 'its attempt did not succeed'));
  return [...eventsFor(read, run_id, run, lost), ...endAttempt(read, { ...command, result }, now)];
}

function faultIn(outputs: StagedOutput[], declared: Set<string>): string | undefined {
  const stray = outputs.find(({ target }) => !declared.has(target));
  if (stray) {
    const target = JSON.stringify(cut(stray.target, 63));
    return `it staged an output for the target ${target}, which its runbook does not declare. Add it under \`outputs:\``;
  }
  const { perAttempt } = OUTPUT_LIMITS;
  if (outputs.length > perAttempt) return `it staged ${outputs.length} outputs, and an attempt may stage ${perAttempt}`;
  const excess = outputs.map(excessOf).find((found) => found !== undefined);
  return excess && `it staged an output whose ${excess}`;
}

function excessOf({ title, body, key = '' }: StagedOutput): string | undefined {
  const { titleChars, bodyChars, keyChars } = OUTPUT_LIMITS;
  if (title.length > titleChars) return `title is over ${titleChars} characters`;
  if (body.length > bodyChars) return `body is over ${bodyChars} characters`;
  return key.length > keyChars ? `key is over ${keyChars} characters` : undefined;
}

/** Class `tool`, since another try would only make the same mistake. */
function failedFor(fault: string | undefined, result: AttemptResult): AttemptResult {
  if (fault === undefined || result.status !== 'succeeded') return result;
  return { ...result, status: 'failed', failure_class: 'tool', error: fault };
}

function stage(
  run_id: string,
  { runner, revision, pool, attempt }: OpenRun,
  { autonomy }: RunnerDefinition,
  { target, title, body, key }: StagedOutput,
  index: number,
): Staged {
  const names = { output_id: outputId(run_id, attempt, index), run_id, runner, target };
  // The key that is looked up must be the one that the log will store.
  const content = { title, body, key: key ? storable(key) : `${run_id}:${index}` };
  return { ...names, ...content, status: autonomy === 'automatic' ? 'applying' : 'held', index, revision, pool };
}

function withoutRepeats(read: Read, outputs: Staged[]): Staged[] {
  const holders = new Map<string, string>();
  return outputs.map((output) => {
    const id = keyId(output.runner, output.target, output.key);
    const holder = holders.get(id) ?? read(outputKeyStream, id);
    holders.set(id, holder ?? output.output_id);
    return holder === null ? output : discarded(output, `${holder} has its key already`);
  });
}

function discarded(output: Staged, reason: string): Staged {
  return { ...output, status: 'discarded', reason: output.reason ?? reason };
}

function eventsFor(read: Read, run_id: string, { runner, traceparent }: OpenRun, outputs: Staged[]): NewEvent[] {
  const events = outputs.flatMap((data): NewEvent[] => [
    { type: 'output.staged', subject: runner, traceparent, data },
    ...(data.status === 'applying' ? apply(read, data, traceparent) : []),
  ]);
  const titles = outputs.filter(({ status }) => status === 'held').map(({ title }) => title);
  if (titles.length === 0) return events;
  const data = { run_id, runner, count: titles.length, titles: titles.slice(0, TITLES_ANNOUNCED) };
  return [...events, { type: 'outputs.held', subject: runner, traceparent, data }];
}
