import { execFile, type ExecFileOptions } from 'node:child_process';
import { basename } from 'node:path';

/** What finding and preparing a server takes from its caller. */
export interface Context {
  env: NodeJS.ProcessEnv;
  /** Tells the user of a step that takes a while. */
  say: (line: string) => void;
  signal?: AbortSignal;
}

/** Runs a program to its end and gives its stdout. A failure carries the end of what it printed. */
export function output(command: string, args: string[], options: ExecFileOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { maxBuffer: 2 ** 24, ...options, encoding: 'utf8' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const reason = (stderr.trim() || error.message).split('\n').slice(-5).join('\n');
      reject(new Error(`${basename(command)} failed: ${reason}`));
    });
  });
}
