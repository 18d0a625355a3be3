import type { Surroundings } from '#libs/checks';
import { maskerOf, type Commands } from '#libs/commands';
import { DEFAULT_GUARDRAILS, messageOf, type SkillFile, type StagedOutput, type Step } from '#libs/contracts';
import { providerOf } from '#libs/skills';
import { credentialIn, credentialNamed, fillIn, KEY_VARIABLES } from './credentials';
import { Failure } from './failure';
import { converse } from './loop';
import { Models } from './models/call-model';
import type { Endpoint } from './models/model';
import { firstMessage, systemPrompt } from './prompts';
import type { Patience } from './retry';
import { Equipment } from './tools/equipment';
import type { ListOutputs } from './tools/outputs';
import { Programs, type Lineage } from './tools/programs';
import { Stage } from './tools/stage';
import type { Outside } from './tools/tool';
import { Toolbox } from './tools/toolbox';

/** A shorter key is a local server's placeholder, and withholding it would drop every variable that holds that word. */
const SHORTEST_KEY = 8;

export interface SkillAttempt {
  skill: { name: string; instructions: string; files: SkillFile[] };
  /** The run, as its scripts and servers are told of it. */
  lineage: Lineage;
  /** The model, and then its fallback if it has one, each with the meter's address and key. */
  models: Omit<Endpoint, 'credential'>[];
  surroundings: Surroundings;
  commands: Commands;
  patience: Patience;
  signal: AbortSignal;
  listOutputs: ListOutputs;
  /** Gets each step, masked, as it happens. */
  record: (step: Step) => void;
}

export interface SkillOutcome {
  /** Absent if it succeeded. */
  failure?: Failure;
  /** The model's final text. */
  summary: string | null;
  outputs: StagedOutput[];
  toolsUsed: string[];
}

/** Runs one attempt of a skill. It never rejects, and leaves no process or connection behind. */
export async function runSkill(attempt: SkillAttempt): Promise<SkillOutcome> {
  const { skill, lineage, models, surroundings, signal, patience, listOutputs } = attempt;
  const { definition } = lineage;
  const keys = Object.values(KEY_VARIABLES).map((name) => surroundings.variable(name) ?? '');
  const withheld = keys.filter((key) => key.length >= SHORTEST_KEY);
  const maskOwn = maskerOf([...lineage.alsoMask, ...models.map(({ key }) => key)]);
  const mask = (text: string): string => maskOwn(surroundings.mask(text));
  const record = (step: Step): void => attempt.record({ ...step, text: mask(step.text) });
  const outside: Outside = {
    signal,
    patience,
    note: (text) => record({ kind: 'note', text }),
    expand: (text) => fillIn(text, definition, surroundings),
    variable: (name) => surroundings.variable(name),
    credentialIn: (settings) => credentialIn(settings, definition),
  };
  const endpoints = models.map((endpoint) => ({
    ...endpoint,
    credential: credentialNamed(KEY_VARIABLES[providerOf(endpoint.model)], definition),
  }));

  const stage = new Stage(mask);
  const programs = new Programs(attempt.commands, { ...lineage, withheld }, signal);
  const equipment = new Equipment({ files: skill.files, stage, programs, outside, listOutputs });
  let toolbox: Toolbox | undefined;
  let ending: Pick<SkillOutcome, 'summary' | 'failure'>;
  try {
    // The tools come first: only once their settings are filled in are all of the secrets known.
    toolbox = new Toolbox(await equipment.open(definition), mask, lineage.traceparent);
    const guardrails = definition.guardrails ?? DEFAULT_GUARDRAILS;
    const summary = await converse({
      system: systemPrompt(skill.name, skill.instructions, guardrails),
      first: firstMessage(lineage.context, new Date(), mask),
      guardrails,
      models: new Models(endpoints, outside),
      toolbox,
      signal,
      record,
    });
    ending = { summary: mask(summary).trim() || null };
  } catch (thrown) {
    const error: unknown = signal.aborted ? signal.reason : thrown;
    const failure = error instanceof Failure ? error : new Failure('unknown', messageOf(error));
    failure.message = mask(failure.message);
    record({ kind: 'note', text: failure.message, is_error: true });
    ending = { summary: null, failure };
  }
  await equipment.close();
  return { ...ending, outputs: stage.outputs, toolsUsed: [...(toolbox?.used ?? [])] };
}
