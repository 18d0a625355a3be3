import fc from 'fast-check';
import { applyDefinitions, revisionStream, runbookStream, settingsStream } from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import { acknowledgeIncident, announceIncident, incidentStream, judgeRun, noticeStream, resolveIncident } from '.';

const HOURLY = '0 * * * *';
const DAILY = '0 12 * * *';
const by = 'ada';
let log;

function begin(keys = {}) {
  const kinds = [settingsStream, runbookStream, revisionStream, incidentStream, noticeStream];
  log = new Scenario(kinds, Date.parse('2027-03-01T12:00:05Z'));
  log.when(applyDefinitions, { runners: [{ definition: definitionOf('sync', keys), file: null }], remove: [], by });
}

/** `outcome` is a failure class, or the status of a run that has none. */
function complete(outcome, more = {}) {
  const failed = outcome !== 'succeeded' && outcome !== 'cancelled';
  const data = {
    run_id: `run_${log.history.length}`,
    runner: 'sync',
    revision: 1,
    slot: '2027-03-01T12:00:00.000Z',
    status: failed ? 'failed' : outcome,
    failure_class: failed ? outcome : null,
    error: failed ? 'it broke' : null,
    ...more,
  };
  return log.given({ type: 'runner.completed', subject: 'sync', data })[0];
}

const judge = (outcome, more) => log.when(judgeRun, complete(outcome, more));
const brief = (events) => events.map(({ type, data }) => `${type.slice(9)} ${data.incident.incident_id}`);
const pages = (events) => events.some(({ type, data }) => type !== 'incident.repeated' && data.incident.paged);

describe('page or log', () => {
  it.each([
    ['a state error', {}, ['state'], [true]],
    ['a state error that nobody waits for', { time_bounded: false }, ['state'], [true]],
    [
      'failures that nobody waits for',
      { schedule: DAILY, time_bounded: false },
      ['model', 'model', 'model'],
      [false, false, false],
    ],
    ['a model error with the next slot near', { schedule: HOURLY }, ['model'], [false]],
    ['a model error with the next slot far', { schedule: DAILY }, ['model'], [true]],
    ['an unknown error with the next slot far', { schedule: DAILY }, ['unknown', 'unknown'], [true, false]],
    ['tool errors with the next slot far', { schedule: DAILY }, ['tool', 'tool', 'tool'], [false, false, true]],
    [
      'a shorter page_within',
      { schedule: HOURLY, alerts: { page_within: 600, stopped_after: 3 } },
      ['unknown'],
      [true],
    ],
    ['a shorter stopped_after', { alerts: { page_within: 600, stopped_after: 2 } }, ['tool', 'tool'], [false, true]],
    ['a streak of several classes', {}, ['tool', 'model', 'unknown', 'tool'], [false, false, true, false]],
    ['a streak that a success breaks', {}, ['tool', 'tool', 'succeeded', 'tool'], [false, false, false, false]],
    ['a streak around a cancel', {}, ['tool', 'tool', 'cancelled', 'tool'], [false, false, false, true]],
    ['a state error after another page', { schedule: DAILY }, ['unknown', 'state', 'state'], [true, true, false]],
  ])('%s', (_, keys, outcomes, expected) => {
    begin(keys);
    expect(outcomes.map((outcome) => pages(judge(outcome)))).toEqual(expected);
  });

  it('a manual run only logs, however far the next slot is', () => {
    begin({ schedule: DAILY });
    expect(judge('unknown', { slot: null })).toMatchObject([{ data: { incident: { paged: false } } }]);
  });
});

describe('an incident', () => {
  const byHand = (decide, incident_id = 'sync.tool.1') => log.when(decide, { incident_id, by });

  beforeEach(() => {
    begin();
    judge('tool');
  });

  it('is joined by a repeat, and shows the newest evidence', () => {
    expect(judge('tool', { run_id: 'run_b', error: 'HTTP 403' })).toMatchObject([
      {
        type: 'incident.repeated',
        data: { incident: { incident_id: 'sync.tool.1', run_id: 'run_b', symptom: 'HTTP 403' } },
      },
    ]);
  });

  it('has the status as its symptom when the error is empty', () => {
    expect(judge('model', { error: '' })[0].data.incident.symptom).toBe('failed');
  });

  it('is resolved by a success, and the next failure is a new one', () => {
    judge('model');
    expect(brief(judge('succeeded')).sort()).toEqual(['resolved sync.model.1', 'resolved sync.tool.1']);
    expect(judge('succeeded')).toEqual([]);
    expect(brief(judge('tool'))).toEqual(['opened sync.tool.2']);
  });

  it('is acknowledged once, and stays so through a repeat', () => {
    expect(brief([...byHand(acknowledgeIncident), ...byHand(acknowledgeIncident)])).toEqual([
      'acknowledged sync.tool.1',
    ]);
    expect(judge('tool')[0].data.incident.status).toBe('acknowledged');
  });

  it('that is resolved by hand comes back at the next failure, out of reach of its old id', () => {
    expect(brief(byHand(resolveIncident))).toEqual(['resolved sync.tool.1']);
    expect(brief(judge('tool'))).toEqual(['opened sync.tool.2']);
    expect(byHand(resolveIncident)).toEqual([]);
    expect(() => byHand(acknowledgeIncident)).toThrow('resolved already');
  });

  it.each(['sync.tool.2', 'sync.tool.0', 'sync.model.1', 'sync.tool', ''])('%j is not found', (id) => {
    expect(() => byHand(resolveIncident, id)).toThrow(expect.objectContaining({ kind: 'not_found' }));
  });
});

it('appends nothing when any suffix of the log comes again', () => {
  const deliver = (event) => {
    if (event.type === 'runner.completed') return log.when(judgeRun, event);
    if (!['incident.opened', 'incident.paged', 'incident.resolved'].includes(event.type)) return [];
    return log.when(announceIncident, { event, lastGood: undefined, gatewayUrl: 'http://127.0.0.1' });
  };
  const step = fc.constantFrom('succeeded', 'cancelled', 'state', 'model', 'tool', 'unknown', 'by hand');
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), fc.nat(), (steps, from) => {
    begin({ schedule: HOURLY });
    let delivered = 0;
    for (const outcome of steps) {
      const newest = log.history.findLast(({ type }) => type === 'incident.opened');
      if (outcome !== 'by hand') complete(outcome);
      else if (newest) log.when(resolveIncident, { incident_id: newest.data.incident.incident_id, by });
      while (delivered < log.history.length) deliver(log.history[delivered++]);
    }
    expect(log.history.slice(from % log.history.length).flatMap(deliver)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
