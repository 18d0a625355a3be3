import assert from 'node:assert';
import fc from 'fast-check';
import { cases } from '../test/monitor-states.json';
import { World } from '../test/world';
import { attemptsIn, gridOf, monitorStream } from '.';

function outcomeIn(world, slots) {
  const attempts = world.history.flatMap((event) => attemptsIn(event));
  const grid = gridOf(world.file, attempts, { count: slots, through: world.startOf(slots - 1) }, world.now);
  const opened = world.logged('outage.opened').length;
  return {
    slots: grid.slots.map(({ verdict }) => verdict).reverse(),
    state: world.logged('monitor.state_changed').at(-1)?.state ?? 'unknown',
    incident_open: opened > world.logged('outage.resolved').length,
    incidents: opened,
  };
}

/** The rules as the manual words them, over a whole history, with no checkpoint. */
function plainFold({ probes, max_attempts, confirm, recover, quorum }, attempts, slotCount, closedSlots) {
  const terminal = (slot, probe) => {
    for (let number = 1; number <= max_attempts; number++) {
      const found = attempts.find((row) => row[0] === slot && row[1] === probe && row[2] === number);
      if (!found) return undefined;
      if (found[3] || number === max_attempts) return { passed: found[3], canaryPassed: found[4] };
    }
  };
  const slots = Array.from({ length: slotCount }, (_, slot) => {
    const all = Object.entries(probes).map(([probe, rule]) => ({ ...rule, end: terminal(slot, probe) }));
    const failed = all.filter(({ end }) => end && !end.passed);
    const failing = [...new Set(failed.map(({ network }) => network))].filter((network) =>
      all.filter((one) => one.network === network && one.canary).every(({ end }) => end?.passed || end?.canaryPassed),
    );
    const vouched = failed.some((one) => one.canary && one.end.canaryPassed && failing.includes(one.network));
    if (quorum ? failed.length >= quorum : failing.length >= 2 || vouched) return 'failing';
    if (all.every(({ end }) => end?.passed)) return 'passing';
    return failed.length > 0 ? 'degraded' : 'undecided';
  });
  let open = false;
  let incidents = 0;
  slots.forEach((_, slot) => {
    const run = (verdict, length) =>
      slot + 1 >= length && slots.slice(slot + 1 - length, slot + 1).every((v) => v === verdict);
    if (!open && run('failing', confirm)) [open, incidents] = [true, incidents + 1];
    if (open && run('passing', recover)) open = false;
  });
  const newest = slots.findLast((verdict, slot) => verdict !== 'undecided' || slot < closedSlots) ?? 'undecided';
  const state = newest === 'undecided' ? 'unknown' : open ? 'failing' : newest === 'passing' ? 'healthy' : 'degraded';
  return { slots, state, incident_open: open, incidents };
}

function worldOf({ probes, max_attempts, confirm, recover, quorum }, window) {
  return World.with(probes, { retries: max_attempts - 1, confirm, recover, window, production: !quorum, quorum });
}

describe.each(cases)('$name', ({ name, monitor, attempts, closed_slots, expect: expected }) => {
  const orders = name.includes('order matters') ? [attempts] : [attempts, attempts.toReversed()];

  it.each(orders.map((order) => [order]))('gives the worked result, in order %#', (order) => {
    const world = worldOf(monitor, 600);
    world.runTo(world.startOf(10));
    world.report(...order);
    if (closed_slots > 0) world.runTo(world.startOf(closed_slots - 1) + 600_001);
    expect(outcomeIn(world, expected.slots.length)).toEqual(expected);
  });

  it('agrees with the plain fold', () => {
    expect(plainFold(monitor, attempts, expected.slots.length, closed_slots)).toEqual(expected);
  });
});

describe('any history', () => {
  const SLOTS = 14;
  const upTo = (max) => fc.integer({ min: 1, max });
  const probe = fc.record({ network: fc.constantFrom('a', 'b', 'c'), canary: fc.boolean() });
  const monitors = fc
    .record({
      probes: fc.array(probe, { minLength: 1, maxLength: 4 }),
      max_attempts: upTo(2),
      confirm: upTo(3),
      recover: upTo(3),
      quorum: fc.constantFrom(undefined, undefined, undefined, 1, 2),
    })
    .map((monitor) => ({ ...monitor, probes: Object.fromEntries(monitor.probes.map((rule, n) => [`p${n}`, rule])) }));
  const percent = fc.noBias(fc.nat(99));
  // The target's weather lasts a few slots, or streaks would be too rare to test.
  const weather = fc.array(fc.tuple(fc.boolean(), upTo(4)), { minLength: SLOTS, maxLength: SLOTS });
  const dice = fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 2 }));

  it('gives what a plain fold gives, whatever the order, the duplicates and the checkpoint', () => {
    const seen = { several: 0, over: 0 };
    const property = fc.property(
      monitors,
      weather,
      dice,
      upTo(SLOTS + 2),
      percent,
      (given, spells, seed, open, end) => {
        const roll = () => (seed = (seed * 48_271) % (2 ** 31 - 1)) % 100;
        const windowMs = open * 30_000;
        const world = worldOf(given, windowMs / 1000);
        const probes = Object.fromEntries(
          world.file.probes.map(({ probe, network, canary_url }) => [probe, { network, canary: canary_url !== null }]),
        );
        const isUp = spells.flatMap(([up, length]) => Array(length).fill(up));

        const arrivals = [];
        for (let slot = 0; slot < SLOTS; slot++) {
          for (const name of Object.keys(probes)) {
            for (let number = 1; number <= given.max_attempts; number++) {
              const row = [slot, name, number, isUp[slot] !== roll() < 4, roll() >= 8];
              const copies = roll() < 4 ? 0 : roll() < 20 ? 2 : 1;
              for (let copy = 0; copy < copies; copy++)
                arrivals.push({ row, at: world.startOf(slot) + (windowMs * roll()) / 100 });
            }
          }
        }
        arrivals.sort((a, b) => a.at - b.at);

        const check = (stored) => {
          const closed = Math.max(0, Math.ceil((world.now - windowMs - world.startOf(0)) / 30_000));
          const count = Math.max(SLOTS, closed);
          const expected = plainFold({ ...given, probes }, stored, count, closed);
          expect(outcomeIn(world, count)).toEqual(expected);
        };
        const stored = [];
        for (const { row, at } of arrivals) {
          // Sometimes the attempt gets there before the timer.
          if (roll() < 50) world.runTo(at);
          world.now = Math.max(world.now, at);
          assert.equal(world.report(row)[0], stored.includes(row) ? 'duplicate' : 'accepted');
          stored.push(row);
          const early = world.due - Date.parse(monitorStream.roughlyDueAt(world.standing));
          assert(Number.isNaN(world.due) || (early >= 0 && early < windowMs / 2));
          assert.equal(monitorStream.toJson(world.standing), JSON.stringify(world.standing));
          if (roll() >= 5) continue;
          world.runTo(world.now);
          check(stored);
        }
        world.runTo(world.now + (windowMs * end) / 40);
        check(stored);

        const opened = world.logged('outage.opened');
        const resolved = world.logged('outage.resolved').map(({ outage }) => outage);
        expect(opened.map(({ outage }) => outage)).toEqual(opened.map((_, index) => index + 1));
        expect(new Set(resolved).size).toBe(resolved.length);
        if (opened.length > 1) seen.several += 1;
        if (opened.some(({ over }) => over)) seen.over += 1;
      },
    );
    fc.assert(property, { seed: 20270301, numRuns: 150 });
    expect(seen.several).toBeGreaterThan(10);
    expect(seen.over).toBeGreaterThan(2);
  });
});
