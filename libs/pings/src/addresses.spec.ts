import { PingAddresses } from '.';

const pings = new PingAddresses('a secret of some length');
const uuid = pings.uuidOf('backup');

it('gives each name of each installation a UUID of its own', () => {
  const foreign = new PingAddresses('another long secret').uuidOf('backup');
  expect(uuid).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}$/);
  expect(pings.uuidOf('restore')).not.toBe(uuid);
  expect([pings.isOwn(uuid), pings.isOwn(foreign)]).toEqual([true, false]);
});

it.each([
  [`https://m.example.org/ping/${uuid}/fail`, 'https://m.example.org/ping/***/fail'],
  [`%2Fping%2F${uuid.toUpperCase()}`, '%2Fping%2F***'],
  [uuid.replaceAll('-', ''), '***'],
  [`/ping/${pings.key.toUpperCase()}/backup`, '/ping/***/backup'],
  [`next: ${pings.uuidOf('restore')}`, 'next: ***'],
  ['disk 123e4567-e89b-42d3-a456-426614174000', 'disk 123e4567-e89b-42d3-a456-426614174000'],
])('masks its own addresses and nothing else (%#)', (text, masked) => {
  expect(pings.mask(text, 'backup')).toBe(masked);
});
