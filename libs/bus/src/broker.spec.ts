import { connectionOptions } from '.';

beforeEach(() => void jest.replaceProperty(process, 'env', {}));
afterEach(() => jest.restoreAllMocks());

it.each([
  ['nats://127.0.0.1:4222', { servers: ['127.0.0.1:4222'] }],
  ['broker:4222\r\n', { servers: ['broker:4222'] }],
  ['nats://[::1]:4222', { servers: ['[::1]:4222'] }],
  ['nats://me:p%40ss%2C@a:1, nats://b:2,c', { servers: ['a:1', 'b:2', 'c'], user: 'me', pass: 'p@ss,' }],
  ['nats://t0ken@a', { servers: ['a'], token: 't0ken' }],
  ['TLS://a:1', { servers: ['a:1'], tls: {} }],
])('reads NATS_URL=%j', (url, expected) => {
  const { servers, user, pass, token, tls } = connectionOptions(url);
  expect({ servers, user, pass, token, tls }).toEqual(expected);
});

it.each(['', 'nats://', 'nats://a:port', 'nats://a,,b', 'nats://me:hunter2/x@a', 'nats://me:hunter2%@a'])(
  'refuses NATS_URL=%j without quoting it',
  (url) => {
    expect(() => connectionOptions(url)).toThrow(/^NATS_URL(?!.*hunter2)/);
  },
);
