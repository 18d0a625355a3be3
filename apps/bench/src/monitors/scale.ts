import assert from 'node:assert';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { attemptsIn } from '#libs/monitors';
import type { LoggedEvent } from '#libs/contracts';
import { launchCli, sql } from '#libs/testing';
import { cpuMs, peakMb } from '../proc';
import { median } from '../timing';
import { Fleet, NETWORKS } from './fleet';

const INTERVAL_MS = 30_000;
/** For the probers to hear of the monitors, and for the last attempts to arrive. */
const SETTLE_MS = 4000;

export interface Scale {
  /** Of the attempts that were due, the percentage that was stored and passed. */
  storedPercent: number;
  /** From a slot's start until its attempt is in the log, in milliseconds. */
  delayMedian: number;
  delayMost: number;
  /** Of one core, for the process that has every service but the executor. */
  servicesCpuPercent: number;
  servicesPeakMb: number;
  proberPeakMb: number;
  listMs: number;
  gridMs: number;
}

async function replyMs(fleet: Fleet, path: string): Promise<number> {
  const samples: number[] = [];
  while (samples.length < 5) {
    const start = performance.now();
    const { status, text } = await fleet.up.api('GET', `/api/v1${path}`);
    if (status !== 200) throw new Error(text);
    samples.push(performance.now() - start);
  }
  return median(samples);
}

/** Real probers on three networks check a loopback target, with everything on this one machine. */
export async function holdMonitors(count: number, intervals: number): Promise<Scale> {
  const target = createServer((_, response) => response.end('ok'));
  await once(target.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const url = `http://127.0.0.1:${(target.address() as AddressInfo).port}/`;
  return Fleet.use(NETWORKS.length, async (fleet) => {
    await fleet.watch(count, { http: { url }, interval: INTERVAL_MS / 1000 });
    const probers = await Promise.all(
      fleet.probers.map(({ id, key }) => {
        const env = { MIDWATCH_PROBER_ID: id, MIDWATCH_PROBER_KEY: key, MIDWATCH_CONTROL_ORIGIN: fleet.up.url };
        return launchCli(['prober'], { env: { ...env, MIDWATCH_ALLOW_PRIVATE: '1' } });
      }),
    );
    try {
      await delay(SETTLE_MS);
      const { services } = fleet.up.pids();
      const [from, cpuBefore] = [Date.now(), cpuMs(services)];
      const spanMs = intervals * INTERVAL_MS;
      await delay(spanMs);
      const servicesCpuPercent = ((cpuMs(services) - cpuBefore) / spanMs) * 100;
      const listMs = await replyMs(fleet, '/monitors');
      const gridMs = await replyMs(fleet, '/monitors/service-0/slots');
      await delay(SETTLE_MS);
      const memory = {
        servicesPeakMb: peakMb(services),
        proberPeakMb: Math.max(...probers.map(({ child }) => peakMb(child.process.pid))),
      };
      const alarms = await fleet.value(
        "select count(*) from events where type = 'monitor.state_changed' and data ->> 'state' <> 'healthy'",
      );
      assert.equal(alarms, 0, 'Monitors of a working target did not stay healthy.');
      const delays = await delaysOf(fleet, from, from + spanMs);
      return {
        storedPercent: (delays.length / (count * NETWORKS.length * intervals)) * 100,
        delayMedian: median(delays),
        delayMost: delays.reduce((most, one) => Math.max(most, one), 0),
        ...{ servicesCpuPercent, ...memory, listMs, gridMs },
      };
    } finally {
      await Promise.all(probers.map(({ child }) => child.stop('SIGTERM', 5000)));
    }
  }).finally(() => target.close().closeAllConnections());
}

/** One for each passing attempt whose slot starts between two times. */
async function delaysOf({ up }: Fleet, from: number, until: number): Promise<number[]> {
  const events = await sql<LoggedEvent>(
    up.databaseUrl,
    "select type, time, data from events where type in ('monitor.saved', 'attempts.recorded') order by position",
  );
  const firstSlots = new Map<string, number>();
  return events.flatMap((event) => {
    if (event.type === 'monitor.saved') firstSlots.set(event.data.monitor, Date.parse(event.data.first_slot_at));
    return attemptsIn(event).flatMap(({ monitor, slot, passed }) => {
      const start = (firstSlots.get(monitor) as number) + slot * INTERVAL_MS;
      return passed && start >= from && start < until ? [new Date(event.time).getTime() - start] : [];
    });
  });
}
