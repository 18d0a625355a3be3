import { Scenario } from '#libs/testing';
import { REVIEW_STREAMS, allHealthyText, closePeriod } from '.';
import { vitalLines } from './all-healthy';

const WELL = {
  probers: 2,
  silentProbers: 0,
  monitors: 3,
  unhealthyMonitors: 0,
  unvouchedMonitors: 0,
  openIncidents: 0,
  heartbeat: 'acknowledged',
};

it.each([
  [{ silentProbers: 1 }, '1 prober out of contact'],
  [{ unhealthyMonitors: 2 }, '2 monitors not healthy'],
  [{ openIncidents: 1 }, '1 incident open'],
  [{ heartbeat: 'unacknowledged' }, 'the outside heartbeat not acknowledged'],
])('is withheld for %j, and the review says why', (fault, why) => {
  expect(allHealthyText({ ...WELL, ...fault })).toBeUndefined();
  expect(vitalLines({ ...WELL, ...fault })).toEqual([`Needs a look: ${why}.`]);
});

it('comes with no heartbeat set, and counts the monitors that lack independent evidence', () => {
  const vitals = { ...WELL, heartbeat: 'unset', unvouchedMonitors: 2 };
  expect(allHealthyText(vitals)).toMatch(/^All healthy\n[^]*No outside heartbeat is set.\n2 monitors lack independent/);
  expect(vitalLines(vitals)).toEqual(['2 monitors lack independent evidence.']);
});

it('comes once for a period, after its review', () => {
  const log = new Scenario(REVIEW_STREAMS, 0);
  const review = { from: 'monday', until: 'sunday', through: 0, text: 'Review', allHealthy: 'All healthy' };
  expect([...log.when(closePeriod, review), ...log.when(closePeriod, review)].map(({ data }) => data.text)).toEqual([
    'Review',
    'All healthy',
  ]);
});
