import fc from 'fast-check';
import { NO_PROGRESS, OUTPUT_LIMITS, Refusal } from '#libs/contracts';
import {
  applyDefinitions,
  freezeRunner,
  loseAttempt,
  RUN_STREAMS,
  startAttempt,
  triggerRun,
  unfreezeRunner,
} from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import {
  approveOutputs,
  beginWrite,
  endWithOutputs,
  OUTPUT_STREAMS,
  outputStream,
  rejectOutputs,
  resumeOutput,
  retryOutputs,
  settleWrite,
} from '.';

const SUCCEEDED = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const FAILED = { ...SUCCEEDED, status: 'failed', exit_code: 1, failure_class: 'unknown', error: 'exit code 1' };
const item = (key, target = 'work_item') => ({ target, title: 'Title', body: 'Body', key });
const by = 'owner';

class World extends Scenario {
  private runs = 0;

  constructor(autonomy) {
    super([...RUN_STREAMS, ...OUTPUT_STREAMS], Date.parse('2027-03-01T12:00:00Z'));
    const outputs = ['work_item', 'insight', 'webhook', 'fibery_task'].map((target) => ({ target }));
    const definition = definitionOf('audit', { autonomy, outputs, overlap: 'allow' });
    this.when(applyDefinitions, { runners: [{ definition, file: null }], remove: [], by });
  }

  start(dry_run?) {
    const run_id = `run_${++this.runs}`;
    this.when(triggerRun, { runner: 'audit', run_id, by, dry_run });
    this.when(startAttempt, { run_id, executor: 'e', prompt_version: '1' });
    return run_id;
  }

  end(outputs, result = SUCCEEDED, run_id = this.start()) {
    return this.when(endWithOutputs, { run_id, attempt: 1, result, outputs });
  }

  all(type) {
    return this.history.filter((event) => event.type === type).map(({ data }) => data);
  }

  /** Makes the next try at a write, once it is due. */
  try(output_id, delivery) {
    this.now = Date.parse(this.read(outputStream, output_id).due_at);
    const [intent] = this.when(beginWrite, { output_id, patienceMs: 1000 });
    return delivery ? this.when(settleWrite, { output_id, attempt: intent.data.attempt, delivery })[0] : intent;
  }
}

describe('staging', () => {
  it('counts new outputs as produced, and discards one whose key is taken for that target', () => {
    const world = new World('semi_auto');
    world.end([item('a')]);
    world.end([item('a'), item('a', 'insight'), item('b'), item('b'), item()], { ...SUCCEEDED, produced: 10 });
    expect(
      world
        .all('output.staged')
        .map(({ status }) => status)
        .join(' '),
    ).toBe('held discarded held held discarded held');
    expect(world.all('runner.completed').map(({ produced }) => produced)).toEqual([1, 13]);
    expect(world.all('outputs.held').map(({ count }) => count)).toEqual([1, 3]);
  });

  it('takes nothing from an attempt that was declared lost', () => {
    const world = new World('automatic');
    const run_id = world.start();
    world.when(loseAttempt, { run_id, attempt: 1, progress: NO_PROGRESS });
    expect(world.end([item('a')], SUCCEEDED, run_id).map(({ type }) => type)).toEqual(['attempt.outlived']);
  });

  it.each([
    ['body is over', [{ ...item('a'), body: 'x'.repeat(OUTPUT_LIMITS.bodyChars + 1) }]],
    ['may stage 1000', Array.from({ length: 1001 }, () => item())],
  ])('fails a run that passes a limit: %s', (words, outputs) => {
    const world = new World('automatic');
    expect(world.end(outputs).at(-1).data).toMatchObject({ status: 'failed', error: expect.stringContaining(words) });
    expect(world.all('work_item.created')).toEqual([]);
  });

  it('applies each key at most once, only from a real success, and never while frozen', () => {
    const step = fc.record({
      kind: fc.constantFrom('succeed', 'succeed', 'fail', 'dry', 'approve', 'approve', 'reject', 'freeze', 'unfreeze'),
      keys: fc.array(fc.constantFrom('a', 'b', 'c', 'd\0'), { minLength: 1, maxLength: 3 }),
      pick: fc.nat(),
    });
    const holds = (autonomy, steps) => {
      const world = new World(autonomy);
      const real = new Set();
      let frozen = false;
      for (const { kind, keys, pick } of steps) {
        const ids = world.all('output.staged').map(({ output_id }) => output_id);
        const before = world.all('work_item.created').length;
        if (kind === 'freeze') world.when(freezeRunner, { runner: 'audit', symptom: 'drift' });
        else if (kind === 'unfreeze') {
          world.when(unfreezeRunner, { runner: 'audit', by });
          for (const id of ids) world.when(resumeOutput, id);
        } else if (kind === 'approve' || kind === 'reject') {
          try {
            const output_ids = ids.slice(pick % ids.length).slice(0, 2);
            world.when(kind === 'approve' ? approveOutputs : rejectOutputs, { output_ids, by });
          } catch (error) {
            expect(error).toBeInstanceOf(Refusal);
          }
        } else {
          const run_id = world.start(kind === 'dry' || undefined);
          world.end(
            keys.map((key) => item(key)),
            kind === 'fail' ? FAILED : SUCCEEDED,
            run_id,
          );
          if (kind === 'succeed') real.add(run_id);
        }
        frozen = kind === 'freeze' || (frozen && kind !== 'unfreeze');
        if (frozen) expect(world.all('work_item.created')).toHaveLength(before);
      }
      const created = world.all('work_item.created');
      expect(new Set(created.map(({ key }) => key)).size).toBe(created.length);
      expect(created.filter(({ run_id }) => !real.has(run_id))).toEqual([]);
      if (!frozen) {
        const accepted = autonomy === 'automatic' ? world.all('output.staged') : world.all('output.approved');
        expect(created).toHaveLength(accepted.filter(({ status }) => status !== 'discarded').length);
      }
    };
    const autonomy = fc.constantFrom('automatic', 'semi_auto', 'manual');
    fc.assert(fc.property(autonomy, fc.array(step, { minLength: 5, maxLength: 25 }), holds), { seed: 4, numRuns: 150 });
  });
});

describe('an outside write', () => {
  const BUSY = { outcome: 'rejected', detail: 'HTTP 503' };
  const staged = (target) => {
    const world = new World('automatic');
    return [world, world.end([item('a', target)])[0].data.output_id];
  };

  it('is tried again while it is certainly not done, up to a limit that a retry renews', () => {
    const [world, id] = staged('webhook');
    const slow = world.try(id, { ...BUSY, retry_after_ms: 90_000 });
    expect(Date.parse(slow.data.until) - world.now).toBe(90_000);
    for (let tries = 2; tries < OUTPUT_LIMITS.tries; tries++) expect(world.try(id, BUSY).type).toBe('output.deferred');
    expect(world.try(id, BUSY).data).toMatchObject({ status: 'failed', reason: 'HTTP 503' });
    world.when(retryOutputs, { output_ids: [id], by });
    expect(world.try(id, BUSY).type).toBe('output.deferred');
  });

  it('is not repeated once it is uncertain, and a late answer ends the doubt', () => {
    const [world, output_id] = staged('webhook');
    world.try(output_id);
    expect(world.when(beginWrite, { output_id, patienceMs: 1000 })).toEqual([]);
    expect(world.try(output_id).data.status).toBe('uncertain');
    expect(world.read(outputStream, output_id).due_at).toBeNull();
    world.when(settleWrite, { output_id, attempt: 1, delivery: { outcome: 'accepted', detail: 'HTTP 200' } });
    expect(world.read(outputStream, output_id).summary.status).toBe('applied');
  });

  it('makes no further try while its runner is frozen', () => {
    const [world, id] = staged('fibery_task');
    expect(world.try(id, { outcome: 'uncertain', detail: 'no answer' }).type).toBe('output.deferred');
    world.when(freezeRunner, { runner: 'audit', symptom: 'drift' });
    expect(world.try(id).type).toBe('output.paused');
  });
});
