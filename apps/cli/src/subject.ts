import { ApiError } from '#libs/client';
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
      if (!(error instanceof ApiError) || error.problem.status !== 404) throw error;
    }
  }
  throw new Failure(EXIT.failed, `There is no runner or monitor named "${name}". \`midwatch status\` lists them.`);
}
