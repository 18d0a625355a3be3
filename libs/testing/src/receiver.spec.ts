import { Webhook } from 'standardwebhooks';
import { startReceiver } from './receiver';

function post(url, secret, id) {
  const now = new Date();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, '{"n":1}'),
  };
  return fetch(url, { method: 'POST', headers, body: '{"n":1}' }).then(
    ({ status }) => status,
    () => 'dropped',
  );
}

it('records signed deliveries, answers as told, and refuses a bad signature', async () => {
  const receiver = await startReceiver((_, count) => (count === 1 ? 'drop' : 503));
  expect(await post(receiver.url, 'whsec_b3RoZXI=', 'a')).toBe(401);
  expect(await post(receiver.url, receiver.secret, 'b')).toBe('dropped');
  expect(await post(receiver.url, receiver.secret, 'c')).toBe(503);
  expect(receiver.deliveries).toMatchObject([{ id: 'b', body: { n: 1 } }, { id: 'c' }]);
  await receiver.stop();
});
