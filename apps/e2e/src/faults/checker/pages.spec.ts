import { pages } from './pages';

function findings(kinds) {
  const incident = { incident_id: 'spender.budget.1', subject: 'spender', class: 'budget' };
  const notices = kinds.map((kind) => ({ id: kind, body: { kind, incident } }));
  const attempts = kinds.map((notice_id) => ({ type: 'notice.attempted', data: { notice_id } }));
  const log = [{ type: 'budget.spent', subject: 'spender', data: {} }, ...attempts];
  return [...pages({ log, notices, journal: [], downed: [] })];
}

it('wants a page for a spent budget, unless its incident was resolved first', () => {
  expect(findings(['log'])).toEqual(['a budget was spent, and nobody was paged']);
  expect(findings(['page'])).toEqual([]);
  expect(findings(['resolved'])).toEqual([]);
});
