import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { SecretMover } from '#libs/secrets';
import { checkDocument } from '.';

const check = (channel, name = 'ops') => checkDocument({ channels: { [name]: channel } }, '/jobs/midwatch.yaml');

it.each([
  { type: 'pagerduty', routing_key: 'hush', endpoint: 'https://example.org/hush' },
  { type: 'slack', url: 'https://example.org/hush' },
  { type: 'discord', url: 'https://example.org/hush' },
  { type: 'telegram', token: '1:hush', chat_id: '-100' },
  { type: 'ntfy', topic: 'hush', token: 'tk_hush' },
  { type: 'email', to: 'ops@example.org' },
])('accepts $type, and again once its secrets are moved', (channel) => {
  const { settings } = check(channel);
  expect(settings.channels.ops).toEqual(channel);
  const moved = new SecretMover(() => 'MOVED').fromSettings(settings).channels.ops;
  expect(JSON.stringify(moved)).not.toContain('hush');
  expect(check(moved).settings.channels.ops).toEqual(moved);
});

it('reads a type in any case, and a chat id that YAML made a number', () => {
  const { settings } = check({ type: 'Telegram', token: '1:a', chat_id: -1001234567890 });
  expect(settings.channels.ops).toEqual({ type: 'telegram', token: '1:a', chat_id: '-1001234567890' });
});

it.each([
  [null, 'must be a map'],
  [{ url: 'https://example.org' }, 'one of pagerduty'],
  [{ type: 'pagerduty', integration_key: 'k' }, 'routing_key'],
  [{ type: 'telegram', token: '1:a' }, "chat's id"],
  [{ type: 'ntfy', topic: 'ntfy.sh/ops' }, '1 to 64'],
  [{ type: 'email', to: 'a@example.org, b@example.org' }, 'one address'],
  [{ type: 'slack', url: '${URL}', endpoint: 'example.org' }, 'http'],
])('refuses %j', (channel, words) => {
  expect(check(channel).faults.map((fault) => JSON.stringify(fault))).toEqual([expect.stringContaining(words)]);
});

it("keeps the name of the owner's mail", () => {
  expect(check({ type: 'email', to: 'ops@example.org' }, 'owner_email').kind).toBe('faulty');
});

it("accepts the manual's example", () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(join(__dirname, '../../../docs/channels.md'), 'utf8'));
  expect(Object.keys(checkDocument(parse(example), '/jobs/midwatch.yaml').settings.channels)).toHaveLength(7);
});
