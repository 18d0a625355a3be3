import { connectNats, startUp } from '#libs/testing';

it('runs a run that the broker keeps from an executor that asks for it', async () => {
  const up = await startUp();
  const connection = await connectNats(up.natsUrl);
  try {
    await up.client.save({ runner: 'job', builtin: 'noop' });
    await up.client.finish('job');
    // The stream goes on acknowledging messages, and throws each one away.
    const { streams } = await connection.jetstreamManager();
    await streams.update('MIDWATCH_WORK', { max_bytes: 1 });
    expect(await up.client.finish('job')).toMatchObject({ status: 'succeeded' });
    expect(up.output()).toContain('its work queue is being made again');
  } finally {
    await connection.close();
    await up.stop();
  }
});
