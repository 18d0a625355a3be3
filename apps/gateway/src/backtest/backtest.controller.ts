import { Body, Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { backtest, editsOf, type Edits } from '#libs/backtest';
import { BACKTEST_LIMITS, Refusal, messageOf, type BacktestMessage, type BacktestRequest } from '#libs/contracts';
import { Database, headOf } from '#libs/event-log';
import type { Surroundings } from '#libs/incidents';
import { Applier } from '../definitions/applier';
import { EventStream } from '../http/event-stream';
import { Route } from '../http/route';
import { LogHistory } from './log-history';

const DEFAULT_SECONDS = 30 * 86_400;
const PROGRESS_EVERY_MS = 250;
/** They decide where a notice goes and when a page repeats, and a backtest compares only first pages. */
const SURROUNDINGS: Surroundings = { gatewayUrl: '', hasMail: false, repeatMs: 3_600_000, groupMs: 0 };

@Controller()
export class BacktestController {
  private running = 0;

  constructor(
    private readonly database: Database,
    private readonly applier: Applier,
  ) {}

  @Route('POST /api/v1/backtest', {
    role: 'admin',
    summary: 'List the pages that edited definitions would have added, dropped or moved; it writes nothing',
    body: 'BacktestRequest',
    produces: 'text/event-stream',
    lasting: true,
    reply: 'BacktestMessage',
  })
  async backtest(@Body() request: BacktestRequest, @Res() reply: FastifyReply): Promise<void> {
    const { documents, seconds = DEFAULT_SECONDS } = request;
    const { changes } = await this.applier.plan({ documents });
    const edits = editsOf(
      changes.flatMap(({ kind, name, before, after }) =>
        kind !== 'skill' && after ? { kind, name, before, after } : [],
      ),
    );
    const head = await headOf(this.database);
    if (this.running >= BACKTEST_LIMITS.atOnce)
      throw new Refusal('too_many', `${BACKTEST_LIMITS.atOnce} backtests are under way. Try again when one has ended.`);
    this.running += 1;
    await this.run(edits, seconds, head, new EventStream(reply)).finally(() => (this.running -= 1));
  }

  private async run(edits: Edits, seconds: number, head: number, stream: EventStream): Promise<void> {
    const send = (message: BacktestMessage): void => stream.send(message);
    let position = 0;
    // It keeps the connection alive too.
    const progress = setInterval(() => send({ kind: 'progress', position, head }), PROGRESS_EVERY_MS);
    try {
      const until = Date.now();
      const history = new LogHistory(this.database, head, (reached) => (position = reached), stream.closed);
      const period = { since: until - Math.round(seconds * 1000), until };
      send({ kind: 'done', result: await backtest(history, edits, period, SURROUNDINGS) });
    } catch (error) {
      send({ kind: 'failed', detail: messageOf(error) });
    }
    clearInterval(progress);
    stream.end();
  }
}
