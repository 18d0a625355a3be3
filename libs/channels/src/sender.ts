import type { Delivery, NoticeBody } from '#libs/contracts';

export interface Outgoing {
  /** The same for every try of one notice. */
  id: string;
  body: NoticeBody;
}

/** Sends once and says what came of it. The caller decides whether to try again. */
export type Sender<Settings> = (settings: Settings, notice: Outgoing, timeoutMs: number) => Promise<Delivery>;
