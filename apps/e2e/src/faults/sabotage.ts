// Bugs that `--sabotage` puts into the services as they load, to show that the suite finds them. No file is changed.
import type { Guarantee } from './checker';

interface Bug {
  /** Under `dist/`. */
  file: string;
  sound: string;
  broken: string;
}

export const BUGS: Record<Guarantee, Bug> = {
  // The gateway ignores the Idempotency-Key.
  triggers: {
    file: 'apps/gateway/src/runs/trigger.controller.js',
    sound: 'commandFor(request, index, key, by))',
    broken: 'commandFor(request, index, undefined, by))',
  },
  // Catching up passes over the oldest slot.
  slots: { file: 'libs/runs/src/slots.js', sound: 'slots.forEach(', broken: '(slots.shift(), slots).forEach(' },
  // No attempt is ever declared lost.
  endings: { file: 'apps/scheduler/src/lease-reaper.js', sound: 'expired.map(', broken: '[].map(' },
  // An executor takes its lease to be endless.
  attempts: {
    file: 'apps/executor/src/lease-keeper.js',
    sound: 'renewedAt + this.log.leaseMs - performance.now()',
    broken: '1e6',
  },
  // A write whose outcome is uncertain is sent again.
  outputs: { file: 'libs/outputs/src/delivery.js', sound: "names.target === 'fibery_task'", broken: 'true' },
  // A lost attempt's calls cost nothing.
  budgets: { file: 'libs/runs/src/budget/settle.js', sound: 'tab.open.map(', broken: '[].map(' },
  // Every notice is sent again when its outcome is uncertain.
  pages: {
    file: 'libs/incidents/src/delivery.js',
    sound: "notice.body.kind === 'page' && notice.uncertain",
    broken: 'notice.uncertain',
  },
  // A reader who reconnects misses an event.
  feed: { file: 'apps/gateway/src/feed/events.controller.js', sound: 'Number(lastId)', broken: 'Number(lastId) + 1' },
  // The projector leaves out the first event of a large batch.
  replay: {
    file: 'apps/projector/src/project.handler.js',
    sound: 'through, events)',
    broken: 'through, after > 100 && events.length > 5 ? events.slice(1) : events)',
  },
  // A ping that meets an outage is answered as an error of Midwatch's.
  survival: { file: 'apps/ingest/src/ping.handler.js', sound: "[503, 'try again'", broken: "[500, 'try again'" },
};
