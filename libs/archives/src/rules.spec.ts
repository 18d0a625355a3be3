import fc from 'fast-check';
import { attemptsIn, batchEvent } from '#libs/monitors';
import { PingAddresses } from '#libs/pings';
import { installationSpendStream } from '#libs/runs';
import { Eraser } from './erasure/rewrite';
import { Scrubber, withoutExternalCheck } from './export/scrubber';
import { outputRecords } from './export/texts';
import { withNewPositions } from './import/positions';
import { parseRecord } from './records';

const SEEDED = { seed: 7, numRuns: 200 };
const time = '2027-01-04T12:00:00.000Z';
const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-00`;
const event = (type, subject, data) => ({ position: 5, time, traceparent, type, subject, data });

describe('a record', () => {
  const paused = { kind: 'event', version: 1, ...event('runner.paused', 'sync', { runner: 'sync', by: 'owner' }) };

  it.each([
    [{ subject: 'Not a name' }, 'envelope'],
    [{ type: 'runner.paused"}' }, 'envelope'],
    [{ time: '2027-02-30T00:00:00.000Z' }, 'envelope'],
    [{ data: { runner: 7, by: 'owner' } }, 'data.runner must be string'],
    [{ type: 'runner.hibernated' }, 'later version'],
    [{ version: 2 }, 'later version'],
    [{ type: 'token.created' }, 'no archive may hold'],
    [{ type: 'digest.composed', subject: 'midwatch' }, 'no archive may hold'],
    [{ type: 'invoice.paid', data: { text: 'x'.repeat(1_000_000) } }, 'at most 921600 bytes'],
    [{ type: 'invoice.paid', data: JSON.parse(`${'{"a":'.repeat(200)}1${'}'.repeat(200)}`) }, '128 levels'],
    [{ kind: 'token' }, 'no known kind'],
    [{ kind: 'output' }, 'no piece of output'],
  ])('is refused for its fault %#', (change, fault) => {
    expect(parseRecord(JSON.stringify({ ...paused, ...change }))).toContain(fault);
  });

  it('may have fields of a later version, and loses what PostgreSQL cannot store', () => {
    const data = { runner: 'sync', by: 'a\0b', mood: 'calm' };
    expect(parseRecord(JSON.stringify({ ...paused, data }))).toEqual({ ...paused, data: { ...data, by: 'a\uFFFDb' } });
  });

  it('gives a fault, and never throws, whatever is in one of its fields', () => {
    const property = fc.property(fc.constantFrom(...Object.keys(paused)), fc.jsonValue(), (field, value) => {
      const parsed = parseRecord(JSON.stringify({ ...paused, [field]: value }));
      if (typeof parsed !== 'string') expect(['position', 'subject', 'version']).toContain(field);
    });
    fc.assert(property, SEEDED);
  });
});

describe('the scrubber', () => {
  const pings = new PingAddresses('a secret of the installation');

  it('finds a secret of any characters, wherever a job put it', () => {
    const secret = fc.string({ minLength: 6, unit: 'grapheme' }).filter((text) => !text.includes('*'));
    const property = fc.property(secret, (value) => {
      const scrubber = new Scrubber([value], pings);
      const queued = event('run.queued', 'sync', { input: { status: value, [value]: [`<${value}>`] } });
      expect(scrubber.suspects(JSON.stringify(queued.data))).toBe(true);
      expect(scrubber.data(queued)).toEqual({ input: { status: '***', '***': ['<***>'] } });
    });
    fc.assert(property, SEEDED);
  });

  it("leaves names, statuses and others' UUIDs as they are", () => {
    const [other, own] = ['123e4567-e89b-42d3-a456-426614174000', pings.uuidOf('job').toUpperCase()];
    const data = { runner: 'failed-jobs', status: 'failed', summary: `failed ${other} ${own}` };
    expect(new Scrubber(['failed'], pings).data(event('runner.completed', 'failed-jobs', data))).toEqual({
      ...data,
      summary: `*** ${other} ***`,
    });
  });

  it('leaves a hash that contains one by chance, and not a text that is one', () => {
    const [key, summary] = ['123456'.padEnd(64, 'a'), 'b'.repeat(32)];
    const scrubbed = new Scrubber(['123456', summary], pings).data(event('runner.completed', 'sync', { key, summary }));
    expect(scrubbed).toEqual({ key, summary: '***' });
  });

  it('finds one that lies across two chunks of output, and keeps their lengths', async () => {
    const chunk = (start, text) => ({ run_id: 'run_1', attempt: 1, start, until: start + text.length, text });
    const pages = [[chunk(0, 'key: sesa')], [chunk(9, 'me99 ok')], []];
    const lines = [];
    const sql = { query: async () => pages.shift() };
    for await (const some of outputRecords(sql, new Scrubber(['sesame99'], pings))) lines.push(...some);
    expect(lines.map((line) => JSON.parse(line).text)).toEqual(['key: ****', '**** ok']);
  });

  it("keeps a probe's own canary, and the fact that one was filled in", () => {
    const probes = [true, false].map((canary_filled) => ({ canary_url: 'https://example.org/', canary_filled }));
    const { data } = withoutExternalCheck(event('monitor.saved', 'site', { probes }));
    expect(data).toMatchObject({ probes: [{ canary_url: '***' }, { canary_url: 'https://example.org/' }] });
  });
});

describe('a position that an event names', () => {
  const found = (position) => ({ position: position + 100, exact: true });
  const missing = () => ({ position: 100, exact: false });

  it.each([
    ['incident.opened', { cause: 3 }, found, { cause: 103 }],
    ['incident.opened', { cause: 3 }, missing, { cause: 100 }],
    ['run.queued', { event_position: 3 }, found, { event_position: 103 }],
    ['run.queued', { event_position: 3 }, missing, {}],
    ['event.matched', { position: 3, type: 'token.created' }, missing, {}],
    ['robot.moved', { position: 3 }, found, { position: 3 }],
  ])('follows it in %s %j', (type, data, placeOf, expected) => {
    expect(withNewPositions(event(type, 'sync', data), placeOf).data).toEqual(expected);
  });
});

describe('the eraser', () => {
  const rewritten = (name, type, data) => new Eraser(name).rewrite(event(type, 'other', data)).data;

  it("takes the name out of another's links and prose, and not out of what it runs", () => {
    const definition = {
      title: 'After backup',
      entrypoint: 'backup --all',
      input: { command: 'backup list' },
      with: { body: 'backup' },
      depends_on: ['backup', 'backup-2'],
      on: [{ event: 'runner.completed', filter: { runner: 'backup' } }],
    };
    expect(rewritten('backup', 'runner.saved', { definition }).definition).toEqual({
      ...definition,
      title: 'After [erased]',
      depends_on: ['backup-2'],
      on: [{ event: 'runner.completed', filter: { runner: '[erased]' } }],
    });
  });

  it('takes it out of an incident that it muted or joined', () => {
    const data = {
      incident: { affected: ['db'], symptom: 'DB is down, not db-2' },
      verdict: { behind: 'db.monitor.1' },
    };
    expect(rewritten('db', 'incident.opened', data)).toEqual({
      incident: { affected: [], symptom: '[erased] is down, not db-2' },
      verdict: {},
    });
  });

  it.each(['failed', 'tool', 'manual', 'status'])("leaves another's fixed words alone for the name %s", (name) => {
    const completed = event('runner.completed', 'other', {
      status: 'failed',
      failure_class: 'tool',
      trigger: 'manual',
    });
    expect(new Eraser(name).rewrite(completed)).toBe(completed);
  });

  it("keeps exactly the other monitors' attempts in a batch", () => {
    const attempt = fc
      .record({
        monitor: fc.constantFrom('gone', 'a', 'b'),
        slot: fc.nat(3),
        passed: fc.boolean(),
        duration_ms: fc.nat(9),
      })
      .map((one) => ({
        ...one,
        revision: 1,
        number: 1,
        probe: `of-${one.monitor}`,
        ...(!one.passed && { error: one.monitor }),
      }));
    const property = fc.property(fc.array(attempt, { minLength: 1 }), (attempts) => {
      const after = new Eraser('gone').rewrite({ position: 5, time, traceparent, ...batchEvent('local', attempts) });
      expect(attemptsIn(after)).toEqual(attempts.filter(({ monitor }) => monitor !== 'gone'));
      expect(JSON.stringify(after)).not.toContain('gone');
    });
    fc.assert(property, SEEDED);
  });

  it("leaves the installation's spend as it was", () => {
    const usd = fc.nat(500).map((cents) => cents / 100);
    const spending = fc
      .record({
        type: fc.constantFrom(
          'budget.reserved',
          'budget.settled',
          'budget.refused',
          'runner.completed',
          'run.requeued',
        ),
        runner: fc.constantFrom('gone', 'kept'),
        utc_day: fc.constantFrom('2026-12-31', '2027-01-03', '2027-01-04'),
        scope: fc.constantFrom('day', 'installation_day', 'installation_month'),
        ...{ cost_usd: usd, reserved_usd: usd, limit_usd: usd, estimated_usd: fc.constantFrom(undefined, 0) },
      })
      .map(({ type, ...data }) => event(type, data.runner, data));
    const { initial, idsOf, evolve } = installationSpendStream;
    const total = (events) =>
      events.reduce((spend, one) => (idsOf(one).length ? evolve(spend, one, '') : spend), initial);
    const property = fc.property(fc.array(spending), (events) => {
      const after = events.map((one) => JSON.stringify(new Eraser('gone').rewrite(one)));
      expect(total(after.map((json) => JSON.parse(json)))).toEqual(total(events));
      expect(after.join()).not.toContain('gone');
    });
    fc.assert(property, SEEDED);
  });
});
