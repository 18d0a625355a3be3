import type { Problem } from '#libs/contracts';

/** Midwatch answered, and refused. */
export class ApiError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** Midwatch did not answer, or a server behind its gateway is away. A write may or may not have happened. */
export class Unreachable extends Error {
  constructor(
    readonly url: string,
    readonly reason: string,
  ) {
    super(`Midwatch is unreachable at ${url}: ${reason}`);
  }
}
