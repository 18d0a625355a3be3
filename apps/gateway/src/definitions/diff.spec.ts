import { loadDiff } from './diff';

it('marks what it leaves out, so that no key seems to belong to the one above', async () => {
  const before = { a: 1, b: 1, c: 1, d: 1, alerts: { log: 'x', page: 'y' } };
  const diff = (await loadDiff())(before, { ...before, a: 2, alerts: { log: 'x', page: 'z' } });
  expect(diff.split('\n')).toEqual(['-a: 1', '+a: 2', ' b: 1', ' …', '   log: x', '-  page: y', '+  page: z']);
});
