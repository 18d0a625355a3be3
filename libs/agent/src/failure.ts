import type { FailureClass } from '#libs/contracts';

interface Details {
  /** Left out where it would make a lasting failure look transient. */
  http_status?: number;
  credential?: string;
}

/** Ends the attempt. One of class `model` leaves a dead letter. */
export class Failure extends Error {
  constructor(
    readonly failureClass: FailureClass,
    message: string,
    readonly details: Details = {},
  ) {
    super(message);
  }
}

/** A call that may work if it is made again. */
export class Transient extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly headers?: Headers,
  ) {
    super(message);
  }
}

/** A tool did nothing, and the model is told why. The run goes on. */
export class Declined extends Error {}

export function toolFailure(symptom: string, details: Details = {}): Failure {
  return new Failure('tool', details.credential ? `${symptom} (credential: ${details.credential})` : symptom, details);
}

/** The innermost message, which for a failed `fetch` is the only one that says anything. */
export function rootCause(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return rootCause(error.errors[0]);
  const { cause, message } = (error ?? {}) as Partial<Error>;
  return cause ? rootCause(cause) : (message ?? String(error));
}
