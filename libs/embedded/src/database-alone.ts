import { ClaimedFolder } from './claimed-folder';
import type { Context } from './context';
import { databaseUrl, LOOPBACK } from './installation';
import { onFreePort } from './ports';
import { preparePostgres } from './postgres';
import { forgetProcess } from './processes';

const GRACE_MS = 60_000;

/** Claims a data folder and runs only its PostgreSQL, for as long as `work` takes. */
export async function withDatabaseAlone<T>(
  dir: string,
  context: Context,
  work: (url: string, folder: ClaimedFolder) => Promise<T>,
): Promise<T> {
  const folder = await ClaimedFolder.claim(dir);
  try {
    const server = await preparePostgres(folder, context);
    const child = await onFreePort(LOOPBACK, [folder.stored.postgres_port], async (postgres_port) => {
      const { child, ready } = server.launch(postgres_port);
      if (child.process.pid) folder.record(server.name, child.process.pid);
      await ready;
      folder.remember({ postgres_port });
      return child;
    });
    return await work(databaseUrl(folder.stored), folder).finally(() => child.stop(server.stopSignal, GRACE_MS));
  } finally {
    forgetProcess(dir, 'up');
    folder.release();
  }
}
