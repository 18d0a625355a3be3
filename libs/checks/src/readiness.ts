import type { CheckResult, Dependency, RunnerDefinition } from '#libs/contracts';
import { callTimeoutMs } from './deadline';
import { describeAnswer, isSuccess, statusOf } from './http';
import { readRows } from './sql';
import { causeOf, type Surroundings } from './surroundings';

/** One cheap read-only call for each dependency, all at once. */
export function checkReadiness(definition: RunnerDefinition, surroundings: Surroundings): Promise<CheckResult[]> {
  const { state_store, health } = definition;
  return Promise.all([
    ...(health?.readiness ?? []).map((dependency) => checkDependency(dependency, definition, surroundings)),
    ...(state_store === undefined ? [] : [checkStateStore(state_store, surroundings)]),
  ]);
}

async function checkStateStore(url: string, surroundings: Surroundings): Promise<CheckResult> {
  const check = { layer: 'readiness', name: 'state_store', dependency: 'state_store' } as const;
  try {
    await readRows(url, 'select 1', surroundings, callTimeoutMs());
    return { ...check, passed: true, detail: 'the state store answered SELECT 1' };
  } catch (error) {
    return { ...check, passed: false, detail: `SELECT 1 on the state store failed: ${causeOf(error, surroundings)}` };
  }
}

async function checkDependency(
  { name, kind, url, credential }: Dependency,
  definition: RunnerDefinition,
  surroundings: Surroundings,
): Promise<CheckResult> {
  const check = { layer: 'readiness', name, dependency: kind, ...(credential && { credential }) } as const;
  const method = kind === 'model' ? 'GET' : 'HEAD';
  const call = name === kind ? `${method} on the ${kind}` : `${method} on the ${kind} ${name}`;
  try {
    const token = credential === undefined ? undefined : tokenOf(credential, definition, surroundings);
    const answer = await statusOf(method, surroundings.expand(url), token);
    const passed = isSuccess(answer);
    return { ...check, passed, detail: `${call} gave ${describeAnswer(answer)}${passed ? '' : '; expected 2xx'}` };
  } catch (error) {
    return { ...check, passed: false, detail: `${call} failed: ${causeOf(error, surroundings)}` };
  }
}

function tokenOf(credential: string, { credentials }: RunnerDefinition, surroundings: Surroundings): string {
  const variable = credentials?.find(({ name }) => name === credential)?.env;
  if (variable === undefined) throw new Error(`the credential ${credential} names no variable. Give it an \`env\`.`);
  const token = surroundings.variable(variable);
  if (token) return token;
  const fix = surroundings.fault ?? 'Set it in `env` or the env_file, or as a secret.';
  throw new Error(`${variable}, which holds the credential ${credential}, has no value. ${fix}`);
}
