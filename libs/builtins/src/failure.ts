import type { FailureClass } from '#libs/contracts';

/** A failure whose class is known. Data that cannot be read is class `tool`, like an input that fails its schema. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly failureClass: FailureClass = 'tool',
    readonly httpStatus?: number,
  ) {
    super(message);
  }
}
