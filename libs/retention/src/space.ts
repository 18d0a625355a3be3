import { statfs } from 'node:fs/promises';
import { messageOf } from '#libs/contracts';
import type { Sql } from '#libs/event-log';
import { wholeNumberVariable } from '#libs/platform';
import type { Space } from '#libs/storage';

const MIB = 1024 * 1024;

/** Measures the database, and its disk if the environment says where that is or how large. */
export class Gauge {
  private readonly path = process.env.MIDWATCH_DISK_PATH?.trim();
  private readonly size = wholeNumberVariable('MIDWATCH_DISK_SIZE_MB', 0, 1, 2 ** 30) * MIB;
  private readonly reserve = wholeNumberVariable('MIDWATCH_DISK_RESERVE_MB', 0, 1, 2 ** 30) * MIB || undefined;

  async measure(sql: Sql): Promise<Space> {
    const [row] = await sql.query<{ bytes: number }>('select pg_database_size(current_database()) as bytes');
    const database = row?.bytes ?? 0;
    const { path, size, reserve } = this;
    if (size > 0) return { database, disk: { free: Math.max(size - database, 0), total: size, reserve } };
    if (!path) return { database };
    const { bavail, blocks, bsize } = await statfs(path).catch((error: unknown) => {
      throw new Error(`Set MIDWATCH_DISK_PATH to a folder on the database's disk: ${messageOf(error)}`);
    });
    return { database, disk: { free: bavail * bsize, total: blocks * bsize, reserve } };
  }
}
