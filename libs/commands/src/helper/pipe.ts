import { closeSync, constants, fchownSync, openSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Account } from '../protocol';

const scratch = Buffer.allocUnsafe(64 * 1024);
/** More than a pipe holds. A writer that could not be killed must not keep the helper reading. */
const MAX_LAST_READS = 64;

/**
 * One named pipe for both stdout and stderr. Node's own would be two, which loses the order, and sockets, on which
 * `echo > /dev/stderr` fails.
 */
export class Pipe {
  private readonly readEnd: number;
  private socket?: Socket;
  private ended = false;

  constructor(
    readonly path: string,
    private readonly onData: (bytes: Buffer) => void,
  ) {
    this.readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  }

  /** The caller closes it. */
  openWriteEnd(account: Account | undefined): number {
    // Opening /dev/stderr checks the pipe's owner.
    if (account) fchownSync(this.readEnd, account.uid, account.gid);
    return openSync(this.path, constants.O_WRONLY);
  }

  /** Starts to read as data arrives. A command that is over in an instant is spared the cost. */
  follow(): void {
    this.socket ??= new Socket({ fd: this.readEnd, readable: true, writable: false })
      .on('data', this.onData)
      .on('end', () => (this.ended = true))
      .on('error', () => undefined);
  }

  /** Reads what is left, without waiting. True if no writer holds the pipe any more. */
  close(): boolean {
    this.socket?.read();
    if (this.socket?.destroyed) return this.ended;
    try {
      for (let reads = 0; reads < MAX_LAST_READS; reads++) {
        const length = readSync(this.readEnd, scratch);
        if (length === 0) return true;
        this.onData(scratch.subarray(0, length));
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    } finally {
      if (this.socket) this.socket.destroy();
      else closeSync(this.readEnd);
    }
    return false;
  }
}
