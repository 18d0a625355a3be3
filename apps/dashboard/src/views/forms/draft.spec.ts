import { LIST, withValue } from './draft';

it.each([
  [{ a: 1 }, 'b.c', 2, { a: 1, b: { c: 2 } }],
  [{ a: 1, b: { c: 2 } }, 'b.c', undefined, { a: 1 }],
  [{ a: 1 }, 'on.0.event', 'x.y', { a: 1, on: [{ event: 'x.y' }] }],
  [{ on: [{ event: 'a.a' }, { event: 'b.b' }] }, 'on.0.event', undefined, { on: [{ event: 'b.b' }] }],
])('changes one key of %j and keeps the rest', (body, field, value, expected) => {
  const before = structuredClone(body);
  expect(withValue(body, field, value)).toEqual(expected);
  expect(body).toEqual(before);
});

it('reads a list with commas or spaces, and its numbers as numbers', () => {
  expect(LIST.read('200, 204  report,')).toEqual([200, 204, 'report']);
});
