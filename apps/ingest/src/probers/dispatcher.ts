import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { INSTALLATION, type Assignment, type PollReply } from '#libs/contracts';
import { Database, EventLog, allStreams } from '#libs/event-log';
import {
  assignmentsOf,
  deskStream,
  enrolProber,
  monitorFileStream,
  requireProber,
  waitingChecks,
} from '#libs/monitors';

/** One prober's assignments. */
interface Sheet {
  json: string;
  version: string;
}

function sheetOf(assignments: string[]): Sheet {
  const json = `[${assignments.join()}]`;
  return { json, version: createHash('sha256').update(json).digest('hex').slice(0, 32) };
}

const BLANK = sheetOf([]);

/** Answers polls. While no monitor changes, a poll costs the same for ten thousand of them as for one. */
@Injectable()
export class Dispatcher {
  private printed: { edition: string; sheets: Promise<Map<string, Sheet>> } | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  /** Gives a `PollReply` as JSON. */
  async poll(prober: string, held: unknown): Promise<string> {
    const { edition, ...rest } = await this.log.execute(
      enrolProber,
      { prober_id: prober },
      {
        reply: (read) => ({
          edition: read(deskStream, INSTALLATION).edition,
          network_label: requireProber(read, prober).network_label,
          checks: waitingChecks(read, new Date())
            .filter((check) => check.prober === prober)
            .map(({ check_id, monitor, probe }) => ({ check_id, monitor, probe })),
        }),
      },
    );
    const { json, version } = (await this.sheets(edition)).get(prober) ?? BLANK;
    const reply = JSON.stringify({ version, ...rest } satisfies PollReply);
    return held === version ? reply : `{"assignments":${json},${reply.slice(1)}`;
  }

  private sheets(edition: string): Promise<Map<string, Sheet>> {
    if (this.printed?.edition === edition) return this.printed.sheets;
    const sheets = this.print();
    this.printed = { edition, sheets };
    sheets.catch(() => (this.printed = undefined));
    return sheets;
  }

  private async print(): Promise<Map<string, Sheet>> {
    const byProber = new Map<string, string[]>();
    const add = ([prober, assignment]: [string, Assignment]): void => {
      if (!byProber.has(prober)) byProber.set(prober, []);
      byProber.get(prober)?.push(JSON.stringify(assignment));
    };
    for await (const monitors of allStreams(this.database, monitorFileStream)) {
      for (const { state } of monitors) if (state) assignmentsOf(state).forEach(add);
    }
    return new Map([...byProber].map(([prober, assignments]) => [prober, sheetOf(assignments)]));
  }
}
