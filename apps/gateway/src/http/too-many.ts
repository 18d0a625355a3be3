import { Refusal } from '#libs/contracts';

/** A refusal that knows how long it will last. */
export class TooMany extends Refusal {
  constructor(
    limit: string,
    readonly seconds: number,
  ) {
    super('too_many', `${limit} Try again in ${seconds} s.`);
  }
}
