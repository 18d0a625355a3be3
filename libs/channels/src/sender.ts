import type { Delivery, NoticeBody } from '#libs/contracts';

export interface Outgoing {
  /** The same for every try of one notice. */
  id: string;
  body: NoticeBody;
}

/** Gives the value of a stored secret or a variable. */
export type Lookup = (name: string) => string | undefined;

/** Sends once and says what came of it. The caller decides whether to try again. */
export type Sender<Settings> = (
  settings: Settings,
  notice: Outgoing,
  timeoutMs: number,
  lookup: Lookup,
) => Promise<Delivery>;

/** A rejection that another try cannot mend. */
export function refused(detail: string): Delivery {
  return { outcome: 'rejected', permanent: true, detail };
}
