import { pageToFold, type Database } from '#libs/event-log';
import type { Shadow } from './shadow';

/**
 * Brings the copies from the log's start to a position, reading it once. The reading and each copy have a connection
 * of their own, and may be a page apart, so that PostgreSQL and this process work at the same time.
 */
export async function firstPass(database: Database, copies: Shadow[], through: number): Promise<void> {
  // Rows are found by index or by place, though a scan looks cheaper to the planner while a table is growing.
  for (const { sql } of copies) await sql.query('set enable_seqscan = off');
  let underWay: Promise<unknown>[] = [];
  try {
    for (let position = 0; position < through;) {
      const page = await pageToFold(database, position, through);
      position += page.length;
      const before = underWay;
      underWay = copies.map((copy, index) => Promise.resolve(before[index]).then(() => copy.apply(page)));
      for (const task of underWay) task.catch(() => undefined);
      await Promise.all(before);
    }
    await Promise.all(underWay);
  } finally {
    // After a failure, nothing may still be writing when the copies are dropped.
    await Promise.allSettled(underWay);
  }
  // The comparisons that follow join whole tables, and with the default memory they would go through files.
  for (const { sql } of copies) await sql.query("reset enable_seqscan; set work_mem = '32MB'");
}
