import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  HOLD,
  assertConsecutiveSlots,
  clockPasses,
  eventually,
  feedMatchesLog,
  healthBecomes,
  report,
  startCluster,
  startReceiver,
  tempFolder,
} from '#libs/testing';

const RUNNERS = [
  { runner: 'job', entrypoint: 'echo "$MIDWATCH_RUN_ID" >> executed', overlap: 'allow' },
  { runner: 'filler', builtin: 'noop', overlap: 'allow' },
  ...['old', 'new'].map((age) => ({
    runner: `${age}-break`,
    entrypoint: `echo "$MIDWATCH_RUN_ID" >> executed; ${report({ error: { class: 'state', symptom: age } })}`,
    alerts: { page: 'pager' },
  })),
];

/** A test on servers of its own, with every service in one process that nothing restarts. */
function withInstallation(test) {
  return async () => {
    const [cluster, pager] = await Promise.all([startCluster(), startReceiver()]);
    try {
      const databaseUrl = await cluster.postgres.createDatabase();
      const services = await cluster.serve(['all'], { databaseUrl });
      const settings = { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } };
      await services.client.save(settings, ...RUNNERS);
      const paged = (...symptoms) =>
        eventually(() => expect(pager.deliveries.map(({ body }) => body.incident.symptom)).toEqual(symptoms));
      await test({ cluster, databaseUrl, services, client: services.client, paged });
    } finally {
      await Promise.all([cluster.stop(), pager.stop()]);
    }
  };
}

async function finishMany(client, runner_id, count) {
  const ids = (await client.trigger(Array(count).fill({ runner_id }))).map(({ run_id }) => run_id);
  for (const id of ids) await client.reaches(id, 'succeeded');
  return ids;
}

it.concurrent(
  'B2: the services outlive 10 s without PostgreSQL, and each slot gets one run',
  withInstallation(async ({ cluster, services, client }) => {
    await client.save(
      { runner: 'steady', entrypoint: 'true', schedule: '@every 2s', catch_up: 'all', overlap: 'queue' },
      { runner: 'held', entrypoint: `${HOLD}; echo done` },
    );
    const [ending, lasting] = [await client.start('held'), await client.start('held')];
    await Promise.all([client.held(ending), client.hasRuns('steady', 1)]);

    await cluster.postgres.crash();
    const until = Date.now() + 10_000;
    client.release(ending);
    await healthBecomes(services, 503);
    const refused = await services.api('POST', '/api/v1/runners/trigger', { runner_id: 'job' });
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1']);
    await clockPasses(until);
    expect((await services.api('GET', '/health')).status).toBe(503);
    await cluster.postgres.start();

    await healthBecomes(services, 200);
    await client.hasRuns('steady', 1, ({ slot }) => Date.parse(slot) > until);
    const runs = (await client.settle('steady')).filter(({ error }) => !error?.includes('the runner was paused'));
    assertConsecutiveSlots(runs, 2000);
    expect(runs).toMatchObject(runs.map(() => ({ status: 'succeeded', attempts: [{ number: 1 }] })));
    expect(await client.ended(ending)).toMatchObject({ status: 'succeeded' });
    expect(await client.printed(ending)).toBe('done\n');
    client.release(lasting);
    await client.reaches(lasting, 'succeeded');
    expect(await client.log({ type: 'dead_letter.*,incident.*' })).toEqual([]);
  }),
);

it.concurrent(
  'B1: a broker that lost the tail of its stream repeats nothing, and a new page arrives',
  withInstallation(async ({ cluster: { nats }, services, client, paged }) => {
    const messages = join(nats.storeDir, 'jetstream/$G/streams/MIDWATCH_EVENTS/msgs');
    const saved = tempFolder();
    const ids = await finishMany(client, 'job', 10);
    await feedMatchesLog(nats.url, client);
    await nats.stop();
    await healthBecomes(services, 503);
    cpSync(messages, saved, { recursive: true });
    await nats.start();
    ids.push(...(await finishMany(client, 'job', 39)), (await client.finish('old-break')).run_id);
    await paged('old');
    await feedMatchesLog(nats.url, client);

    await nats.stop();
    rmSync(messages, { recursive: true });
    cpSync(saved, messages, { recursive: true });
    await nats.start();
    ids.push((await client.finish('new-break')).run_id);
    await paged('old', 'new');
    await feedMatchesLog(nats.url, client);
    expect(client.lines('executed').sort()).toEqual(ids.sort());
  }),
);

it.concurrent(
  "B3: after an older database is restored beside the broker's store, every new event reaches the feed",
  withInstallation(async ({ cluster, databaseUrl, services, client, paged }) => {
    const port = Number(new URL(services.url).port);
    const restart = async (names, url) => {
      await cluster.killServices();
      await cluster.serve(names, { databaseUrl: url, port });
    };
    await finishMany(client, 'filler', 5);
    expect(await services.stop()).toBe(0);
    const [backup, sameBackup] = [
      await cluster.postgres.createDatabase(databaseUrl),
      await cluster.postgres.createDatabase(databaseUrl),
    ];
    await restart(['all'], databaseUrl);
    await finishMany(client, 'filler', 70);
    await feedMatchesLog(cluster.nats.url, client);

    await restart(['all'], backup);
    await client.finish('old-break');
    await paged('old');
    await feedMatchesLog(cluster.nats.url, client);

    // This time the restored log has grown past the stream's end before a relay looks.
    await restart(['gateway'], sameBackup);
    await client.trigger(Array(100).fill({ runner_id: 'filler' }));
    await cluster.serve(['relay', 'projector', 'alerter', 'executor'], { databaseUrl: sameBackup });
    await client.finish('new-break');
    await paged('old', 'new');
    await client.hasRuns('filler', 105, ({ status }) => status === 'succeeded');
    await feedMatchesLog(cluster.nats.url, client);
  }),
);

it.concurrent(
  "refills the broker's store when it is deleted under a running server",
  withInstallation(async ({ cluster: { nats }, services, client, paged }) => {
    const ids = [...(await finishMany(client, 'job', 5)), (await client.finish('old-break')).run_id];
    await paged('old');
    await feedMatchesLog(nats.url, client);
    rmSync(nats.storeDir, { recursive: true, maxRetries: 10 });

    ids.push(...(await finishMany(client, 'job', 5)), (await client.finish('new-break')).run_id);
    await paged('old', 'new');
    // The server reads from memory for a while, and only then finds its files gone.
    await clockPasses(Date.now() + 12_000);
    await feedMatchesLog(nats.url, client);
    // More than one of its files holds.
    for (let count = 0; count < 40; count++) await client.finish('filler', 'x'.repeat(250_000));
    await feedMatchesLog(nats.url, client);
    await healthBecomes(services, 200);
    expect(client.lines('executed').sort()).toEqual(ids.sort());
  }),
);
