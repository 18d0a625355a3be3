import { startReceiver } from '#libs/testing';
import { send as sendWebhook } from './send';

const body = { kind: 'page', text: 'AGENT é😀', incident: null };
let receiver;

const send = (secret, notice = { id: 'ntc_1', body }) =>
  sendWebhook({ type: 'webhook', url: receiver.url, secret }, notice, 60_000);

function setClock(now) {
  const doNotFake = ['nextTick', 'setImmediate', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
  jest.useFakeTimers({ now, doNotFake: [...doNotFake, 'queueMicrotask'] });
}

beforeEach(async () => (receiver = await startReceiver()));
afterEach(() => {
  jest.useRealTimers();
  return receiver.stop();
});

it('signs the test vector', async () => {
  setClock(1_700_000_000_999);
  await send('whsec_bWlkd2F0Y2gtdGVzdC1zZWNyZXQtMDAw', { id: 'n1', body: {} });
  expect(receiver.refused).toMatchObject([
    {
      body: '{}',
      headers: {
        'content-type': 'application/json',
        'webhook-id': 'n1',
        'webhook-timestamp': '1700000000',
        'webhook-signature': 'v1,EF/wnH6Jog1vtc2ieC1/6dzA74Z5O3APD/6LSt378s0=',
      },
    },
  ]);
});

it('keeps its id in a repeat, which a receiver still verifies an hour later', async () => {
  await send(receiver.secret);
  setClock(Date.now() + 3_600_000);
  await send(receiver.secret);
  expect(receiver.deliveries).toMatchObject([
    { id: 'ntc_1', body },
    { id: 'ntc_1', body },
  ]);
});

it.each(['', 'whsec_not base64!'])('sends nothing under the secret %j', async (secret) => {
  expect(await send(secret)).toEqual({
    outcome: 'rejected',
    permanent: true,
    detail: 'its secret is not whsec_ followed by base64',
  });
  expect([...receiver.deliveries, ...receiver.refused]).toEqual([]);
});
