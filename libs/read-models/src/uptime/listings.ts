import { NO_IDS, type LoggedEvent } from '#libs/contracts';
import type { Projection } from '../projection';
import { idOf, type SubjectKind } from './uptime';

/** All of a definition that the status page may know. */
export interface Listing {
  kind: SubjectKind;
  name: string;
  title: string;
}

function idsOf(event: LoggedEvent): readonly string[] {
  switch (event.type) {
    case 'monitor.saved':
    case 'monitor.removed':
      return [idOf('monitor', event.data.monitor)];
    case 'runner.saved':
    case 'runner.removed':
      return [idOf('runner', event.subject)];
    default:
      return NO_IDS;
  }
}

function evolve(_: Listing | null, event: LoggedEvent, id: string): Listing | null {
  if ((event.type !== 'monitor.saved' && event.type !== 'runner.saved') || !event.data.definition.public) return null;
  const [kind, name] = id.split('/') as [SubjectKind, string];
  return { kind, name, title: event.data.definition.title || name };
}

/** The monitors and runners with `public: true`. */
export const listings: Projection<Listing> = { name: 'listings', initial: null, idsOf, evolve };
