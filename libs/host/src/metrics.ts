import { lagsOf, type Database } from '#libs/event-log';

/** Prometheus metrics, gathered when they are asked for, so that they cost an idle process nothing. */
export class Metrics {
  constructor(private readonly database: Database) {}

  async scrape(): Promise<{ contentType: string; text: string }> {
    const { Gauge, Registry } = await import('prom-client');
    const registry = new Registry();
    const gauge = (name: string, help: string, labelNames: string[] = []): InstanceType<typeof Gauge> =>
      new Gauge({ name, help, labelNames, registers: [registry] });

    gauge('process_resident_memory_bytes', 'Resident memory of this process.').set(process.memoryUsage.rss());
    const log = await lagsOf(this.database).catch(() => undefined);
    gauge('midwatch_database_up', 'Whether PostgreSQL answered this scrape.').set(log ? 1 : 0);
    if (log) {
      gauge('midwatch_log_position', 'The position of the newest event.').set(log.head);
      const lag = gauge('midwatch_consumer_lag_events', 'Events that a service has yet to handle.', ['service']);
      for (const [service, events] of Object.entries(log.lags)) lag.set({ service }, events);
    }
    return { contentType: registry.contentType, text: await registry.metrics() };
  }
}
