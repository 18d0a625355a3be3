// Finds what a name on the command line stands for.
import { ApiError, type Client } from '#libs/client';
import { NAME, type Run } from '#libs/contracts';
import { EXIT, Failure } from './failure';

/** Runners and monitors share their names, so a command tries the one and then the other. */
export async function runnerOrMonitor<T>(
  name: string,
  runner: () => Promise<T>,
  monitor: () => Promise<T>,
): Promise<T> {
  for (const attempt of [runner, monitor]) {
    try {
      return await attempt();
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  }
  throw new Failure(EXIT.failed, `There is no runner or monitor named "${name}". \`midwatch status\` lists them.`);
}

/** For a request that only a runner takes. `status` lists monitors too, so "no such runner" would mislead. */
export async function asRunner<T>(client: Client, name: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!isNotFound(error) || !(await client.monitor(name).catch(() => undefined))) throw error;
    const next = `Try \`midwatch check ${name}\`. \`why\`, \`pause\`, \`resume\` and \`silence\` take a monitor too.`;
    throw new Failure(EXIT.failed, `${name} is a monitor, and this command is for runners.\n${next}`);
  }
}

/** The run with this id, or else the newest of the runner with this name. An id would be a valid name too. */
export async function runOrNewest(client: Client, idOrName: string): Promise<Run> {
  try {
    return await client.run(idOrName);
  } catch (error) {
    const runner = idOrName.toLowerCase();
    if (!isNotFound(error) || !NAME.test(runner)) throw error;
    const [newest] = await asRunner(client, runner, client.runs({ runner }, 1)).catch((other: unknown) => {
      throw isNotFound(other) ? error : other;
    });
    if (newest) return newest;
    throw new Failure(EXIT.failed, `${runner} has not run yet. Start it with \`midwatch run ${runner}\`.`);
  }
}

function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.problem.status === 404;
}
