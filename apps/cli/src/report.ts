import { CommanderError } from 'commander';
import { ApiError, Unreachable } from '#libs/client';
import { messageOf, Refusal } from '#libs/contracts';
import { CHECK_THE_URL, EXIT, Failure, START_IT } from './failure';
import { note } from './output/streams';

/** Prints an error and gives its exit code. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  const { exitCode, message } = failureOf(error);
  note(`error: ${message}`);
  return exitCode;
}

function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Unreachable) {
    const next = process.env.MIDWATCH_URL?.includes(error.url) ? CHECK_THE_URL : START_IT;
    return new Failure(EXIT.unreachable, `${error.message}\n${next}\n\`midwatch doctor\` says more.`);
  }
  if (error instanceof ApiError) {
    const { status, detail } = error.problem;
    const exitCode = status === 400 || status === 422 ? EXIT.usage : EXIT.failed;
    return new Failure(exitCode, [detail, ...nextSteps(status, detail)].join('\n'));
  }
  const misused = error instanceof Refusal && error.kind === 'invalid';
  return new Failure(misused ? EXIT.usage : EXIT.failed, messageOf(error));
}

function nextSteps(status: number, detail: string): string[] {
  if (status === 404 && /^Cannot [A-Z]+ \//.test(detail))
    return ["The gateway has no such route. Check MIDWATCH_URL's path, and that both are of one version."];
  if (status === 401) return ['Check MIDWATCH_TOKEN. A local installation needs none: unset it and pass --data.'];
  if (status === 403) return ['An admin can make a token with another role: `midwatch tokens create --role ROLE`.'];
  return status >= 500 ? ["Run `midwatch doctor`, and look at the gateway's log."] : [];
}
