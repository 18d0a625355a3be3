import { randomBytes } from 'node:crypto';
import { Body, Controller, Param, Query } from '@nestjs/common';
import { proberStaleMs } from '#libs/checks';
import type { NewProber, PageQuery, Prober, ProberPage, ProberRequest } from '#libs/contracts';
import { Database, EventLog, allStreams } from '#libs/event-log';
import { Installation } from '#libs/host';
import {
  createProber,
  networkOf,
  proberContact,
  proberKey,
  proberStream,
  revokeProber,
  type ProberStanding,
} from '#libs/monitors';
import { pageOf } from '#libs/read-models';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class ProbersController {
  private readonly staleMs = proberStaleMs();

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  @Route('GET /api/v1/probers', {
    role: 'read',
    summary: 'Probers, without their keys, and the vantages that were in contact lately',
    query: 'PageQuery',
    reply: 'ProberPage',
  })
  async list(@Query() { cursor = '', limit }: Paged<PageQuery>): Promise<ProberPage> {
    const probers = await this.all();
    const vantages = new Set(probers.filter(({ in_contact }) => in_contact).map(networkOf));
    const after = probers.filter(({ prober_id }) => prober_id > cursor);
    return { ...pageOf(after, limit, ({ prober_id }) => prober_id), vantages: [...vantages].sort() };
  }

  @Route('POST /api/v1/probers', {
    role: 'admin',
    summary: 'Make a prober; only this reply has its key',
    body: 'ProberRequest',
    reply: 'NewProber',
    status: 201,
  })
  async create(@Body() { network_label }: ProberRequest, @By() by: string): Promise<NewProber> {
    // Short, because it is in the snapshot of every monitor that uses it.
    const prober_id = `prb_${randomBytes(6).toString('hex')}`;
    const prober = await this.log.execute(
      createProber,
      { prober_id, network_label, by },
      { reply: (read) => read(proberStream, prober_id) as ProberStanding },
    );
    const key = proberKey(this.installation.secret, prober_id);
    return { prober_id, ...prober, last_contact_at: null, in_contact: false, key };
  }

  @Route('DELETE /api/v1/probers/:id', { role: 'admin', summary: 'Revoke a prober; its evidence stays', status: 204 })
  async revoke(@Param('id') prober_id: string, @By() by: string): Promise<void> {
    await this.log.execute(revokeProber, { prober_id, by });
  }

  private async all(): Promise<Prober[]> {
    const rows = await this.database.query<{ name: string; at: Date; lately: boolean }>(
      `select name, at, extract(epoch from now() - at) * 1000 < $2 as lately from contacts where starts_with(name, $1)`,
      [proberContact(''), this.staleMs],
    );
    const contacts = new Map(rows.map((row) => [row.name, row]));
    const probers: Prober[] = [];
    for await (const page of allStreams(this.database, proberStream)) {
      for (const { id, state } of page) {
        if (!state) continue;
        const contact = contacts.get(proberContact(id));
        const in_contact = state.status !== 'revoked' && contact?.lately === true;
        probers.push({ prober_id: id, ...state, last_contact_at: contact?.at.toISOString() ?? null, in_contact });
      }
    }
    return probers;
  }
}
