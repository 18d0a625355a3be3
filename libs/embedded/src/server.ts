import type { ChildProcess } from 'node:child_process';
import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child } from './child';

const LOG_BYTES = 1024 * 1024;
const TAIL_CHARS = 2000;

/** A process that is on its way up. */
export interface Launch {
  child: Child;
  /** Rejects, with the reason, if the process ends first. */
  ready: Promise<void>;
}

/** A server whose program is found and whose files are in place. */
export interface Server {
  name: 'postgres' | 'nats';
  stopSignal: NodeJS.Signals;
  launch(port: number): Launch;
}

/** Copies a server's stderr to `logs/NAME.log`, and watches it for the text that says it is ready. */
export function watchServer(dir: string, name: Server['name'], process: ChildProcess, readyText: string): Launch {
  const child = new Child(process);
  const log = join(dir, 'logs', `${name}.log`);
  let tail = '';
  const ready = new Promise<void>((resolve, reject) => {
    process.stderr?.setEncoding('utf8').on('data', (text: string) => {
      appendToLog(log, text);
      if ((tail + text).includes(readyText)) resolve();
      tail = (tail + text).slice(-TAIL_CHARS);
    });
    process.once('close', () => {
      const said = tail.trim().split('\n').slice(-5).join('\n');
      void child.ended.then((how) => reject(new Error(`${name} did not start (${how}). From ${log}:\n${said}`)));
    });
  });
  return { child, ready };
}

/** Keeps the newest one to two MiB. */
function appendToLog(log: string, text: string): void {
  try {
    const size = statSync(log, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    else if (size > LOG_BYTES) renameSync(log, `${log}.1`);
    appendFileSync(log, text, { mode: 0o600 });
  } catch {
    // A full disk must not end the process that restarts the servers.
  }
}
