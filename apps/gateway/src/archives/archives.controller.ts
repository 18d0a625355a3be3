import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Body, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Broker } from '#libs/bus';
import { ARCHIVE_LIMITS, INSTALLATION, messageOf, type ErasureRequest } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { SecretStore, secretsOfAll } from '#libs/secrets';
import { By, Route } from '../http/route';
import { uploadOf } from '../http/upload';
import { PROGRESS_HEADER, answerWithProgress } from './progress';

const GZIP = 'application/gzip';

/** Most gateways never need it. */
const archives = (): Promise<typeof import('#libs/archives')> => import('#libs/archives');

@Controller()
export class ArchivesController {
  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  @Route('GET /api/v1/archive', {
    role: 'admin',
    summary: 'Export definitions and evidence',
    produces: GZIP,
    lasting: true,
  })
  async export(@Res() reply: FastifyReply, @By() by: string): Promise<void> {
    const { installation } = this;
    const now = new Date();
    const stored = secretsOfAll(await this.secrets.values()).map(([, value]) => value);
    const secrets = [...installation.ownSecrets(), ...stored];
    const chunks = (await archives()).exportArchive(this.database, { secrets, pings: installation.pings, now });
    // Until the first bytes are there, a failure can still be answered as one.
    const first = await chunks.next();
    // A database that takes no more writes is when an export matters most.
    await this.log
      .record({ type: 'archive.exported', subject: INSTALLATION, data: { by } })
      .catch((error: unknown) => installation.logger.warn(`An export by ${by} is not recorded: ${messageOf(error)}`));
    const response = reply.hijack().raw;
    response.setTimeout(ARCHIVE_LIMITS.silenceSeconds * 1000, () => response.destroy());
    response.writeHead(200, {
      'content-type': GZIP,
      'content-disposition': `attachment; filename="midwatch-${now.toISOString().slice(0, 10)}.jsonl.gz"`,
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    response.write(first.value as Buffer);
    try {
      await pipeline(Readable.from(chunks, { objectMode: false }), response);
    } catch (error) {
      installation.logger.warn(`An export broke off: ${messageOf(error)}`);
    }
  }

  @Route('POST /api/v1/archive', {
    role: 'admin',
    summary: 'Import an archive, whole or not at all; closing the connection interrupts it',
    uploads: GZIP,
    lasting: true,
    headers: PROGRESS_HEADER,
    reply: 'Imported',
  })
  async import(@Req() request: FastifyRequest, @Res() reply: FastifyReply, @By() by: string): Promise<void> {
    const { kinds } = this.log;
    const { verifyArchive } = await archives();
    const archive = await uploadOf(request, (chunks) => verifyArchive(this.database, kinds, chunks));
    try {
      await answerWithProgress(request, reply, (watcher) => archive.commit({ by, kinds, ...watcher }));
    } finally {
      archive.release();
    }
  }

  @Route('POST /api/v1/erasures', {
    role: 'admin',
    summary: 'Erase a runner or a monitor, with all of its history',
    body: 'ErasureRequest',
    headers: PROGRESS_HEADER,
    reply: 'Erased',
    lasting: true,
  })
  async erase(
    @Body() { name }: ErasureRequest,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
    @By() by: string,
  ): Promise<void> {
    const { database, log, broker } = this;
    const { erase } = await archives();
    await answerWithProgress(request, reply, (watcher) =>
      erase({ database, log, broker }, name, { by, kinds: log.kinds, ...watcher }),
    );
  }
}
