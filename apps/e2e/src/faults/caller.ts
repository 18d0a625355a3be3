import { Client } from '#libs/client';
import type { SpendReport } from '#libs/contracts';

/** The API's client, with a route that it lacks. */
export class Caller extends Client {
  spend(): Promise<SpendReport> {
    return this.ask('GET', '/spend');
  }
}
