import { NO_PROGRESS } from '#libs/contracts';
import { INCIDENT_STREAMS, queueNotice } from '#libs/incidents';
import { abandonRun, applyDefinitions, reserveCall, RUN_STREAMS, startAttempt, triggerRun } from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import { closeBatch, doubtNotice } from './doubts';

function installation(keys) {
  const log = new Scenario([...RUN_STREAMS, ...INCIDENT_STREAMS], Date.parse('2027-03-01T12:00:00Z'));
  const settings = { channels: { chat: { type: 'slack', url: '${URL}' } } };
  const runners = [{ definition: definitionOf('job', keys), file: null }];
  log.when(applyDefinitions, { settings, runners, remove: [], by: 'owner' });
  return log;
}

function running(keys) {
  const log = installation({ builtin: undefined, entrypoint: 'true', retry_lost: true, ...keys });
  log.when(triggerRun, { runner: 'job', run_id: 'run_1', by: 'owner' });
  log.when(startAttempt, { run_id: 'run_1', executor: 'e', prompt_version: '1' });
  return log;
}

it("counts a lost run's open reservation as spent, once", () => {
  const log = running({ meter: ['openai'], budget: { per_day_usd: 1 } });
  const worst = { input: 285_000, per_token: 15, limit: 1000, least: 1000 };
  log.when(reserveCall, { run_id: 'run_1', attempt: 1, call: 1, model: 'openai/m', worst });
  const command = { run_id: 'run_1', progress: NO_PROGRESS, why: 'restored' };
  expect(log.when(abandonRun, command)).toMatchObject([
    { data: { call: 1, cost_usd: 0.3 } },
    { type: 'runner.completed', data: { status: 'lost', estimated_usd: 0.3 } },
  ]);
  expect(log.when(abandonRun, command)).toEqual([]);
});

it('freezes a runner whose lost run had found damage', () => {
  const progress = { ...NO_PROGRESS, damage: 'duplicate rows' };
  const events = running().when(abandonRun, { run_id: 'run_1', progress, why: 'restored' });
  expect(events.map(({ type }) => type)).toEqual(['runner.completed', 'runner.frozen']);
});

it('keeps the notices that were waiting for a lull in the outbox, and sends none', () => {
  const log = installation();
  const surroundings = { gatewayUrl: '', hasMail: false, repeatMs: 1, groupMs: 5000 };
  const queue = (read, text, now) => {
    const draft = { notice_id: `ntc_${text}`, subject: 'job', body: { kind: 'log', text, incident: null } };
    return queueNotice(read, draft, 'chat', surroundings, now);
  };
  const [, { data }] = ['first', 'second', 'third'].flatMap((text) => log.when(queue, text));
  const doubt = { id: data.batch_id, reason: 'restored' };
  log.when(closeBatch, doubt);
  expect(log.when(doubtNotice, doubt)).toMatchObject([
    { type: 'notice.settled', data: { outcome: 'uncertain', retry_at: null } },
    { type: 'notice.captured', data: { text: expect.stringMatching(/second[^]*third/) } },
  ]);
});
