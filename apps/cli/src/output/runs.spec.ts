import { describeRun, spareColumns } from './runs';

const RUN = {
  run_id: 'run_1',
  runner: 'triage',
  status: 'succeeded',
  started_at: '2027-03-01T12:00:00.000Z',
  ended_at: '2027-03-01T12:00:02.300Z',
};

it.each([
  [0, ''],
  [0.000_001, ', for $0.000001'],
  [0.045_25, ', for $0.04525'],
  [0.5, ', for $0.50'],
  [10, ', for $10.00'],
])('describes a run that cost %d dollars', (cost_usd, words) => {
  expect(describeRun({ ...RUN, cost_usd })).toBe(`Run run_1 of triage: succeeded after 2.3s${words}.`);
});

it("gives up a list's cost last if there is one, and the runner's name first if it was asked for", () => {
  expect(spareColumns([{ cost_usd: 0 }], undefined)).toEqual(['COST', 'PRODUCED', 'TRIGGER', 'TOOK']);
  expect(spareColumns([{ cost_usd: 0 }, { cost_usd: 1 }], 'triage')).toEqual([
    'RUNNER',
    'PRODUCED',
    'TRIGGER',
    'TOOK',
    'COST',
  ]);
});
