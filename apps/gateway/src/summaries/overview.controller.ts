import { Controller } from '@nestjs/common';
import type { Overview, Runner } from '#libs/contracts';
import { ReadModels, troubledMonitors } from '#libs/read-models';
import { Route } from '../http/route';

const MOST_LISTED = 10;
const FAILURES = ['failed', 'timed_out', 'lost', 'refused'];

@Controller()
export class OverviewController {
  constructor(private readonly models: ReadModels) {}

  @Route('GET /api/v1/overview', { role: 'read', summary: 'What is in trouble, and what runs next', reply: 'Overview' })
  async overview(): Promise<Overview> {
    const [{ items: runners }, monitors] = await Promise.all([
      this.models.runners(),
      troubledMonitors(this.models, MOST_LISTED),
    ]);
    const coming = runners.flatMap(({ name, state, next_slot }) =>
      state === 'active' && next_slot ? { runner: name, at: next_slot } : [],
    );
    return {
      runners: runners.length,
      monitors: monitors.total,
      troubled_runners: runners
        .filter(isTroubled)
        .slice(0, MOST_LISTED)
        .map(({ name, state, last_run }) => ({ name, state, last_run })),
      troubled_monitors: monitors.troubled,
      coming: coming.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).slice(0, MOST_LISTED),
    };
  }
}

function isTroubled({ state, last_run }: Runner): boolean {
  return state === 'active' ? FAILURES.includes(last_run?.status ?? '') && !last_run?.dry_run : state !== 'paused';
}
