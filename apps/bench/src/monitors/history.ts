import assert from 'node:assert';
import { mock } from 'node:test';
import type { MonitorDefinition } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { STREAM_KINDS } from '#libs/host';
import { applyMonitors, createProber, monitorFileStream, proberKey, receiveAttempts } from '#libs/monitors';
import { SigningProber, TEST_SECRET, startCluster } from '#libs/testing';
import { median } from '../timing';
import { NETWORKS, passingAttempt } from './fleet';

const INTERVAL_MS = 30_000;
/** The slots that one window spans. History is written that many at a time, and so many are left to be timed. */
const SPAN = 40;
const MONTH_SLOTS = 30 * 2880;

function definitionOf(monitor: string): MonitorDefinition {
  return {
    ...{ monitor, http: { url: 'http://127.0.0.1/' }, interval: INTERVAL_MS / 1000, timeout: 10, retries: 0 },
    ...{ confirm: 2, recover: 2, window: ((SPAN + 10) * INTERVAL_MS) / 1000, blind_after: 86_400 },
    ...{ production: true, public: false, alerts: {} },
    probes: Object.fromEntries(NETWORKS.map((network) => [network, { prober: network }])),
  };
}

/** Has a monitor live through `slots`, by the product's own decisions and a clock that is set back. */
async function live(log: EventLog, monitor: string, slots: number, now: number): Promise<void> {
  mock.timers.setTime(now - (slots + SPAN + 1) * INTERVAL_MS);
  const monitors = [{ definition: definitionOf(monitor), file: null }];
  await log.execute(applyMonitors, { monitors, remove: [], externalCheckUrl: '', by: 'bench' });
  const first = Date.parse(await log.query((read) => read(monitorFileStream, monitor)?.first_slot_at ?? ''));
  for (let from = 0; from < slots; from += SPAN) {
    const length = Math.min(SPAN, slots - from);
    mock.timers.setTime(first + (from + length) * INTERVAL_MS);
    const batches = NETWORKS.map((probe) => {
      const attempts = Array.from({ length }, (_, n) => passingAttempt({ monitor, revision: 1, probe }, from + n));
      return log.execute((read, batch, at) => receiveAttempts(read, batch, at).events, { prober: probe, attempts });
    });
    await Promise.all(batches);
  }
}

/** The median time, in milliseconds, from sending one attempt to its verdict, for monitors of two ages. */
export async function arrivalCosts(): Promise<{ minute: number; month: number }> {
  const cluster = await startCluster();
  try {
    const database = new Database(cluster.postgres.url);
    const log = new EventLog(database, STREAM_KINDS, 120_000);
    await Promise.all(
      NETWORKS.map((id) => log.execute(createProber, { prober_id: id, network_label: id, by: 'bench' })),
    );
    const ages = { minute: 2, month: MONTH_SLOTS };
    const now = Date.now();
    mock.timers.enable({ apis: ['Date'] });
    try {
      for (const [monitor, slots] of Object.entries(ages)) await live(log, monitor, slots, now);
    } finally {
      mock.timers.reset();
      await database.close();
    }

    const { url } = await cluster.serve(['ingest']);
    const samples = { minute: [] as number[], month: [] as number[] };
    for (let slot = 0; slot < SPAN; slot++) {
      for (const probe of NETWORKS) {
        const prober = new SigningProber(url, probe, proberKey(TEST_SECRET, probe));
        for (const monitor of ['minute', 'month'] as const) {
          const attempt = passingAttempt({ monitor, revision: 1, probe }, ages[monitor] + slot);
          const start = performance.now();
          assert.deepEqual(await prober.report([attempt]), ['accepted']);
          samples[monitor].push(performance.now() - start);
        }
      }
    }
    return { minute: median(samples.minute), month: median(samples.month) };
  } finally {
    await cluster.stop();
  }
}
