import { Controller, Param, Query } from '@nestjs/common';
import {
  Refusal,
  cut,
  type Latency,
  type LatencyQuery,
  type Uptime,
  type UptimeList,
  type UptimeQuery,
} from '#libs/contracts';
import { ReadModels, findUptime, monitorLatency, monitorUptimes } from '#libs/read-models';
import { Route } from '../http/route';

@Controller()
export class UptimeController {
  constructor(private readonly models: ReadModels) {}

  @Route('GET /api/v1/uptime', {
    role: 'read',
    summary: 'The uptime of several monitors',
    query: 'UptimeQuery',
    reply: 'UptimeList',
  })
  async list(@Query() { monitors }: UptimeQuery): Promise<UptimeList> {
    return { items: await monitorUptimes(this.models, monitors.toLowerCase().split(','), Date.now()) };
  }

  @Route('GET /api/v1/monitors/:name/uptime', {
    role: 'read',
    summary: "A monitor's uptime over 24 hours, 30 and 90 days, and day by day",
    reply: 'Uptime',
  })
  ofMonitor(@Param('name') name: string): Promise<Uptime> {
    return this.find('monitor', name);
  }

  @Route('GET /api/v1/runners/:name/uptime', {
    role: 'read',
    summary: "A runner's uptime over 24 hours, 30 and 90 days, and day by day",
    reply: 'Uptime',
  })
  ofRunner(@Param('name') name: string): Promise<Uptime> {
    return this.find('runner', name);
  }

  @Route('GET /api/v1/monitors/:name/latency', {
    role: 'read',
    summary: "How long a monitor's attempts took, step by step",
    query: 'LatencyQuery',
    reply: 'Latency',
  })
  async latency(@Param('name') name: string, @Query() { period }: Required<LatencyQuery>): Promise<Latency> {
    return monitorLatency(this.models, (await this.find('monitor', name)).name, period, Date.now());
  }

  private async find(kind: 'monitor' | 'runner', name: string): Promise<Uptime> {
    const found = await findUptime(this.models, kind, name.toLowerCase(), Date.now());
    if (!found)
      throw new Refusal('not_found', `There is no ${kind} "${cut(name, 63)}". \`midwatch status\` lists them.`);
    return found;
  }
}
