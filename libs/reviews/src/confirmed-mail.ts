import { INSTALLATION, NO_IDS, type EventData, type StreamKind } from '#libs/contracts';

/** The address and provider by which mail was last seen to reach the owner. */
export const confirmedMailStream: StreamKind<EventData['mail.confirmed'] | null> = {
  name: 'confirmed_mail',
  initial: null,
  idsOf: (event) => (event.type === 'mail.confirmed' ? [INSTALLATION] : NO_IDS),
  evolve: (state, event) => (event.type === 'mail.confirmed' ? event.data : state),
};
