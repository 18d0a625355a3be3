// Runs one seed, in a process of its own whose temp folder may be the small disk, and leaves DIR/evidence.json.
// Usage: seed.js DIR PLAN [SABOTAGE]
import assert from 'node:assert';
import { cpSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { eventually } from '#libs/testing';
import { check } from './checker';
import { collect, verifyReplay } from './collect';
import { Dice } from './dice';
import type { Evidence } from './evidence';
import { injectAll } from './inject';
import { startOutside, type Outside } from './outside';
import type { Plan } from './plan';
import { Rig } from './rig';
import { DOOMED_MONITORS, SCHEDULED, STEADY_MONITOR, runbooks } from './runbooks';
import { ALARM_EVERY_MS, Workload } from './workload';

/** For each step of getting back to work. What is not done by then is the checker's to report. */
const PATIENCE_MS = 40_000;

const waitFor = (condition: () => unknown): Promise<unknown> =>
  eventually(condition, { timeoutMs: PATIENCE_MS }).catch(() => undefined);

async function runSeed(plan: Plan, rig: Rig, dir: string): Promise<Evidence> {
  const { seed } = plan;
  const outside = await startOutside(seed, dir);
  const alarms = Math.ceil(plan.lastsMs / ALARM_EVERY_MS);
  const bodies = runbooks({ ...outside, proberIds: rig.proberIds }, alarms);
  await rig.client().apply({ documents: bodies.map((body) => ({ file: join(dir, 'runbooks.yaml'), body })) });

  const workload = new Workload(seed, rig);
  await workload.start(alarms);
  const dice = new Dice(seed, 'site');
  for (const monitor of DOOMED_MONITORS.slice(0, -1)) {
    setTimeout(() => outside.takeDown(monitor), dice.between(0, plan.lastsMs));
  }
  const faults = await injectAll(plan, rig);
  const healedAt = new Date().toISOString();
  outside.takeDown(DOOMED_MONITORS.at(-1) as string);
  await workload.finish();
  await windDown(workload, outside, healedAt);

  // Work may still be on its way. Looking again forgives only that, since whatever was done twice stays in the evidence.
  const replay = await verifyReplay(rig);
  for (const deadline = Date.now() + PATIENCE_MS; ; await delay(1000)) {
    const held = await workload.persist(() => collect(rig));
    const evidence = { seed, faults, healedAt, replay, ...held, ...outside.seen(), ...workload.answered };
    if (check(evidence).length === 0 || Date.now() > deadline) return evidence;
  }
}

/** Stops the schedules and the monitors, once they have had the time to show that they work again. */
async function windDown(workload: Workload, outside: Outside, healedAt: string): Promise<void> {
  const schedules = SCHEDULED.map(async (runner) => {
    await waitFor(async () => {
      const runs = await workload.persist((client) => client.runs({ runner }, 10));
      assert(runs.some(({ slot, status }) => status === 'succeeded' && slot !== null && slot > healedAt));
    });
    await workload.persist((client) => client.pause(runner));
  });
  await waitFor(() => {
    const paged = outside.seen().notices.flatMap(({ body }) => (body.kind === 'page' ? body.incident?.subject : []));
    assert(DOOMED_MONITORS.every((monitor) => paged.includes(monitor)));
  });
  for (const name of [STEADY_MONITOR, ...DOOMED_MONITORS])
    await workload.persist((client) => client.pauseMonitor(name));
  await Promise.all(schedules);
}

async function main(dir: string, plan: Plan, sabotage: string | undefined): Promise<void> {
  const rig = await Rig.start(plan.layout, dir, sabotage);
  try {
    writeFileSync(join(dir, 'evidence.json'), JSON.stringify(await runSeed(plan, rig, dir)));
  } finally {
    await rig.stop();
    for (const log of globSync('*/*/logs/*', { cwd: tmpdir(), absolute: true })) cpSync(log, join(dir, basename(log)));
  }
}

const [dir = '', plan = '', sabotage] = process.argv.slice(2);
// The feed's reader and the callers would go on.
main(dir, JSON.parse(plan) as Plan, sabotage).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
