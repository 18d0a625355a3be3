import { NO_IDS, type CheckReport, type CheckResult, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { readRunner } from '#libs/runs';

const READINESS_CODES = { model: 3, state_store: 4, tool: 6 } as const;

/** A check that a person asked for. It is due until it has its report. */
export interface CheckRequest {
  runner: string;
  pool: string;
  at: string;
  report?: CheckReport;
}

export const checkRequestStream: StreamKind<CheckRequest | null> = {
  name: 'check',
  initial: null,
  idsOf: (event) =>
    event.type === 'check.requested' || event.type === 'check.answered' ? [event.data.check_id] : NO_IDS,
  evolve(request, event) {
    if (event.type === 'check.requested') return { runner: event.data.runner, pool: event.data.pool, at: event.time };
    if (event.type !== 'check.answered' || !request) return request;
    const { check_id, ...report } = event.data;
    return { ...request, report };
  },
  dueAt: (request) => (request && !request.report ? request.at : null),
};

export function requestCheck(read: Read, command: { check_id: string; runner: string; by: string }): NewEvent[] {
  const { pool } = readRunner(read, command.runner);
  return [{ type: 'check.requested', subject: command.runner, data: { ...command, pool } }];
}

/** The first answer stands. */
export function answerCheck(
  read: Read,
  { check_id, results }: { check_id: string; results: CheckResult[] },
): NewEvent[] {
  const request = read(checkRequestStream, check_id);
  if (!request || request.report) return [];
  const { runner } = request;
  return [
    { type: 'check.answered', subject: runner, data: { check_id, runner, exit_code: exitCodeOf(results), results } },
  ];
}

export function exitCodeOf(results: CheckResult[]): number {
  const codes = results
    .filter(({ passed }) => !passed)
    .map(
      ({ layer, dependency = 'tool' }) =>
        ({ liveness: 2, readiness: READINESS_CODES[dependency], productivity: 5 })[layer],
    );
  return codes.length > 0 ? Math.min(...codes) : 0;
}
