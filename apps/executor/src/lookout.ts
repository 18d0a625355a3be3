import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { captureCommand, checkReadiness, readFlag, surroundingsOf, type Surroundings } from '#libs/checks';
import { Commands } from '#libs/commands';
import { LIMITS, cut, messageOf, type RunnerDefinition, type Unmet } from '#libs/contracts';
import { hashOf, keyFor, type OpenRun, type Sightings } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { InputFault, loadInput } from './input';
import { isBrokenJson, isTooOld, jsonOf } from './input-rules';
import { breaksSchema } from './input-schema';
import { persist } from './persist';

interface Candidate {
  runId: string;
  run: OpenRun;
  definition: RunnerDefinition;
  promptVersion: string;
  /** What the log already holds against it. Nothing that comes later in the order is looked at. */
  logged: Unmet | undefined;
}

interface Seen {
  sightings: Sightings;
  /** What the job gets as its input. */
  input: unknown;
}

/** Looks at the preconditions that are outside the log, in their order, and stops at the first that is not met. */
@Injectable()
export class Lookout {
  constructor(
    private readonly secrets: SecretStore,
    private readonly commands: Commands,
  ) {}

  async look(candidate: Candidate): Promise<Seen> {
    const seen: Seen = { sightings: {}, input: candidate.run.input };
    const { sightings } = seen;
    let mask = (text: string): string => text;
    try {
      const secrets = await persist(() => this.secrets.values());
      const surroundings = await surroundingsOf(candidate.definition, secrets);
      mask = (text) => surroundings.mask(text);
      await this.lookInOrder(candidate, surroundings, secrets, seen);
    } catch (error) {
      sightings.unfit =
        error instanceof InputFault ? error.unmet : { precondition: 'credential', reason: messageOf(error) };
    }
    if (sightings.unfit) sightings.unfit.reason = cut(mask(sightings.unfit.reason), LIMITS.textChars);
    return seen;
  }

  /** For a run under way: only a flag that is certainly there stops it. */
  async isFlagTripped(definition: RunnerDefinition): Promise<boolean> {
    const surroundings = await surroundingsOf(definition, await this.secrets.values());
    return (await readFlag(definition, surroundings)).state === 'tripped';
  }

  private async lookInOrder(
    candidate: Candidate,
    surroundings: Surroundings,
    secrets: ReadonlyMap<string, string>,
    seen: Seen,
  ): Promise<void> {
    const { definition, logged } = candidate;
    const { sightings } = seen;
    if (definition.kill_switch !== undefined) {
      const flag = await readFlag(definition, surroundings);
      const reason = flag.state === 'unreadable' ? `the kill_switch cannot be read: ${flag.cause}` : undefined;
      sightings.flag =
        reason === undefined ? flag.state === 'tripped' : { precondition: 'not_ready', dependency: 'tool', reason };
      if (sightings.flag) return;
    }
    if (logged && logged.precondition !== 'budget') return;

    sightings.unfit =
      badCredential(definition, surroundings) ?? (await this.lookAtInput(candidate, surroundings, secrets, seen));
    if (sightings.unfit || logged) return;

    const failed = (await checkReadiness(definition, surroundings)).filter(({ passed }) => !passed);
    // A model or a state store that is away pages, so it speaks for the rest.
    const worst = failed.find(({ dependency }) => dependency !== 'tool') ?? failed[0];
    if (!worst) return;
    const reason = cut(
      failed.map(({ name, detail }) => `${name} is not ready: ${detail}`).join('; '),
      LIMITS.textChars,
    );
    sightings.unready = {
      precondition: 'not_ready',
      dependency: worst.dependency,
      credential: worst.credential,
      reason,
    };
  }

  private async lookAtInput(
    candidate: Candidate,
    surroundings: Surroundings,
    secrets: ReadonlyMap<string, string>,
    seen: Seen,
  ): Promise<Unmet | undefined> {
    const { runId, run, definition, promptVersion } = candidate;
    const { input: source, idempotency_key } = definition;
    let input_revision = bringsInput(run) ? hashOf(run.input) : (run.slot ?? runId);

    if (source && run.input !== undefined && run.trigger !== 'dead_letter') {
      // An input that came with the trigger stands in for the source.
      const unmet =
        source.schema === undefined ? undefined : await breaksSchema(source.schema, JSON.stringify(run.input));
      if (unmet) return unmet;
    } else if (source) {
      const loaded = await loadInput(source, {
        expand: (text) => surroundings.expand(text),
        capture: (command, timeoutMs) => captureCommand(this.commands, definition, command, secrets, timeoutMs),
      });
      const json = jsonOf(loaded);
      const jsonText = json === undefined ? undefined : loaded.text;
      const unmet =
        (json === undefined ? isBrokenJson(source, loaded) : undefined) ??
        (source.schema === undefined ? undefined : await breaksSchema(source.schema, jsonText)) ??
        (source.max_age === undefined ? undefined : isTooOld(loaded, source.max_age, Date.now()));
      if (unmet) return unmet;
      if (run.input === undefined) [seen.input, input_revision] = [json ?? loaded.text, loaded.revision];
    }

    seen.sightings.input_revision = input_revision;
    if (idempotency_key === undefined) return undefined;
    const key = keyFor(idempotency_key, {
      input_revision,
      prompt_version: promptVersion,
      slot: run.slot,
      input: seen.input,
    });
    if ('missing' in key)
      return { precondition: 'input_schema', reason: `idempotency_key needs ${key.missing}, which the input lacks` };
    seen.sightings.key = key.key;
    return undefined;
  }
}

/** An event with no data brings none, or a key would take every later event of its type for a repeat of the first. */
function bringsInput({ trigger, input }: OpenRun): boolean {
  return input !== undefined && !(trigger === 'event' && isDeepStrictEqual(input, {}));
}

function badCredential({ credentials = [] }: RunnerDefinition, surroundings: Surroundings): Unmet | undefined {
  for (const { name, env, expires, owner, rotate } of credentials) {
    const fault =
      expires !== undefined && Date.parse(expires) <= Date.now()
        ? `expired on ${expires}`
        : env !== undefined && !surroundings.variable(env)
          ? `is missing: ${env} has no value`
          : undefined;
    if (fault === undefined) continue;
    const reason = [`the credential ${name} ${fault}`, owner && `owner: ${owner}`, rotate && `rotate: ${rotate}`]
      .filter(Boolean)
      .join('; ');
    return { precondition: 'credential', credential: name, reason };
  }
  return undefined;
}
