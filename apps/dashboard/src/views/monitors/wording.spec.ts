import { percent, targetOf } from './wording';

it.each([
  [null, '–'],
  [0, '0.00%'],
  [0.57, '57.00%'],
  [0.99949, '99.94%'],
  [1 - 1e-15, '99.99%'],
  [1, '100%'],
])('shows an uptime of %p as %s, and never as more than it was', (ratio, text) => {
  expect(percent(ratio)).toBe(text);
});

it.each([
  [{ http: { url: 'https://example.org/' } }, 'GET https://example.org/'],
  [{ http: { url: 'https://example.org/', method: 'HEAD' } }, 'HEAD https://example.org/'],
  [{ tcp: { host: 'db', port: 5432 } }, 'TCP db:5432'],
  [{ dns: { name: 'example.org', type: 'MX' } }, 'DNS MX example.org'],
  [{ tls: { host: 'example.org', port: 443 } }, 'TLS example.org:443'],
])('shows the check %j as %s', (check, text) => {
  expect(targetOf(check)).toBe(text);
});
