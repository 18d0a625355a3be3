import { execFileSync } from 'node:child_process';
import { confine } from './loopback-only';

/** Stands in for a socket and the resolver, so that nothing is sent even if the guard fails. */
function confined() {
  const passed = jest.fn();
  const socket = { connect: passed, destroy: jest.fn() };
  const resolver = { lookup: passed, promises: { lookup: passed } };
  confine(socket, resolver);
  return { passed, socket, resolver };
}

it.each([[[[{ host: '192.0.2.1', port: 80 }, null]]], [[{ host: '2001:db8::1', port: 80 }]], [[80, '192.0.2.1']]])(
  'refuses to connect to %j',
  async (args) => {
    const { passed, socket } = confined();
    socket.connect(...args);
    await new Promise(process.nextTick);
    expect(socket.destroy).toHaveBeenCalledWith(expect.objectContaining({ code: 'ENETUNREACH' }));
    expect(passed).not.toHaveBeenCalled();
  },
);

it('looks up no name but localhost', async () => {
  const { passed, resolver } = confined();
  await expect(resolver.promises.lookup('canary.test')).rejects.toMatchObject({ code: 'ENOTFOUND' });
  expect(await new Promise((done) => resolver.lookup('canary.test', {}, done))).toMatchObject({ code: 'ENOTFOUND' });
  resolver.lookup('localhost', {});
  expect(passed.mock.calls).toEqual([['localhost', {}]]);
});

it('is in every Node process that a test starts', () => {
  const connect = execFileSync(process.execPath, ['-p', 'String(net.Socket.prototype.connect)'], { env: process.env });
  expect(String(connect)).toContain('LOOPBACK');
});
