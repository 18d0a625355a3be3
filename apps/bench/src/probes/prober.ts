import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Assignment, AttemptsRequest, PollRequest } from '#libs/contracts';
import { until } from '../timing';
import { stop, withTarget } from './processes';

interface Load {
  monitors: number;
  intervalMs: number;
}

interface Running {
  /** Resolves at the batch that brings `count` more attempts, with how many had come by then. */
  handedIn(count: number): Promise<{ total: number; at: number }>;
}

function assignmentsOf({ monitors, intervalMs }: Load, url: string): Assignment[] {
  return Array.from({ length: monitors }, (_, index) => ({
    monitor: `monitor-${index}`,
    revision: 1,
    probe: 'home',
    first_slot_at: new Date(Date.now() - (index * intervalMs) / monitors).toISOString(),
    interval_ms: intervalMs,
    window_ms: 70_000,
    timeout_ms: 10_000,
    max_attempts: 2,
    canary_url: url,
    check: { http: { url: `${url}${index}` } },
  }));
}

/** The shipped prober. Its control plane only counts, since the exporter's results are not stored either. */
function withProber<Result>(load: Load, use: (prober: Running) => Promise<Result>): Promise<Result> {
  return withTarget(async (url) => {
    const assignments = assignmentsOf(load, url);
    let last = { total: 0, at: 0 };
    let failure: string | undefined;
    const answer = ({ attempts, version }: Partial<AttemptsRequest> & PollRequest): object => {
      if (!attempts) return { version: '1', network_label: 'bench', assignments: version ? undefined : assignments };
      failure ??= attempts.find(({ passed }) => !passed)?.error;
      last = { total: last.total + attempts.length, at: performance.now() };
      return { results: attempts.map(() => 'accepted') };
    };
    const control = createServer((request, response) => {
      json(request).then(
        (body) => response.end(JSON.stringify(answer(body as PollRequest))),
        () => response.destroy(),
      );
    });
    await once(control.listen(0, '127.0.0.1'), 'listening');
    const env = {
      MIDWATCH_PROBER_ID: 'bench',
      MIDWATCH_PROBER_KEY: 'bench',
      MIDWATCH_CONTROL_ORIGIN: `http://127.0.0.1:${(control.address() as AddressInfo).port}`,
      MIDWATCH_ALLOW_PRIVATE: '1',
      MIDWATCH_LOG_LEVEL: 'error',
    };
    const cli = join(__dirname, '../../../cli/src/main.js');
    const prober = spawn(process.execPath, [cli, 'prober'], { env, stdio: ['ignore', 2, 2] });
    try {
      return await use({
        async handedIn(count) {
          const goal = last.total + count;
          await until(() => last.total >= goal || prober.exitCode !== null);
          assert.deepEqual({ failure, exitCode: prober.exitCode }, { failure: undefined, exitCode: null });
          return last;
        },
      });
    } finally {
      await stop(prober);
      control.close();
    }
  });
}

/** It is given more than it can do, and so never waits for a slot. */
export function proberChecksPerSecond(count: number): Promise<number> {
  return withProber({ monitors: 20_000, intervalMs: 1000 }, async (prober) => {
    const start = await prober.handedIn(count / 4);
    const end = await prober.handedIn(count);
    return ((end.total - start.total) / (end.at - start.at)) * 1000;
  });
}
