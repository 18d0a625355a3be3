export type RefusalKind = 'invalid' | 'not_found' | 'conflict' | 'too_large' | 'too_many';

/** A command that will not be carried out, with a message for whoever sent it. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
  ) {
    super(message);
  }
}
