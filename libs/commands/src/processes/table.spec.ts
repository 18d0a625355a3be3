import { spawn } from 'node:child_process';
import { once } from 'node:events';
import which from 'which';
import { readTable, readTableFromPs } from './table';

const report = '/temp folder/1/report.jsonl';

it.each(which.sync('ps', { nothrow: true }) ? [readTable, readTableFromPs] : [readTable])(
  '%p describes a process',
  async (read) => {
    const script = "process.stdout.write('ready'); setInterval(() => {}, 1000)";
    const child = spawn(process.execPath, ['-e', script], { detached: true, env: { MIDWATCH_REPORT: report, Z: 'z' } });
    await once(child.stdout, 'data');
    const entry = read().get(child.pid);
    child.kill();
    expect(entry).toMatchObject({ parent: process.pid, group: child.pid, session: child.pid, report });
    expect(entry.start).toBeGreaterThan(0);
  },
);
