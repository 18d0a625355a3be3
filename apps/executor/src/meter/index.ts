import { Injectable, type OnApplicationShutdown, type Type } from '@nestjs/common';
import { PROVIDER_VARIABLES, type Provider } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import type { Books, MeterServer } from '#libs/meter';
import { readSettings, warnOfMeter } from '#libs/runs';
import type { Claim } from '../claim';
import { persist } from '../persist';
import type { MeterRequest, MeterSession } from './session';

/** Gives attempts their way to a provider. Nothing is loaded, and no port is open, until the first one asks. */
@Injectable()
export class Meter implements OnApplicationShutdown {
  private server: Promise<MeterServer> | undefined;
  private readonly books: Books = {
    commit: (decide, command, reply) => persist(() => this.log.execute(decide, command, { reply })),
  };

  constructor(private readonly log: EventLog) {}

  async onApplicationShutdown(): Promise<void> {
    await (await this.server)?.stop();
  }

  async open(claim: Claim, request: MeterRequest): Promise<MeterSession> {
    const { runId, run } = claim;
    const { loadPrices, MeterServer, Session, upstreamOf } = await import('#libs/meter');
    const { surroundings } = request;
    const providers = Object.keys(request.providers) as Provider[];
    const upstreams = providers.map((provider) => {
      const variables = PROVIDER_VARIABLES[provider];
      const given = request.providers[provider]?.baseUrl;
      const baseUrl = given === undefined ? surroundings.variable(variables.baseUrl) : surroundings.expand(given);
      return [provider, upstreamOf(provider, baseUrl, surroundings.variable(variables.key))] as const;
    });
    const settings = await persist(() => this.log.query(readSettings));
    const session = new Session({
      attempt: { run_id: runId, attempt: run.attempt },
      traceparent: claim.traceparent,
      books: this.books,
      prices: await loadPrices(settings.prices),
      upstreams: Object.fromEntries(upstreams),
      onCall: (note, usage) => request.onCall(note, usage),
      warn: (line) => request.warn(line),
      notify: (line) => this.notify(claim, surroundings.mask(line)),
    });
    const server = await (this.server ??= MeterServer.start());
    server.add(session);
    return {
      baseUrls: Object.fromEntries(providers.map((provider) => [provider, server.baseUrl(provider)])),
      key: session.key,
      realKeys: upstreams.flatMap(([, { key }]) => key ?? []),
      close() {
        server.remove(session);
        return session.close();
      },
    };
  }

  /** Has a warning sent as a log notice. One that cannot be is still in the run's output. */
  async notify({ runId: run_id, run: { runner, dry_run } }: Claim, warning: string): Promise<void> {
    if (!dry_run) await this.log.execute(warnOfMeter, { run_id, runner, warning }).catch(() => undefined);
  }
}

export const METER_PROVIDERS: Type[] = [Meter];
