import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from 'node:fs';
import { LIMITS } from '#libs/contracts';
import type { Report } from './report';

const SLICE_BYTES = 64 * 1024;
const FINGERPRINT_BYTES = 4096;
const NOTHING = Buffer.alloc(0);

/** Follows a report file, which the job is free to truncate, replace or delete. */
export class ReportFile {
  private inode: number;
  private offset = 0;
  private total = 0;
  /** The last bytes that were read. While they are still in place, the file was only added to. */
  private fingerprint: Buffer = NOTHING;
  private refused = false;

  /** It takes over `descriptor`. */
  constructor(
    private readonly path: string,
    private descriptor: number,
    private readonly owner: number,
    private readonly report: Report,
  ) {
    this.inode = fstatSync(descriptor).ino;
  }

  /** Reads one slice, so that a long report holds up nothing else. True if there may be more. */
  read(): boolean {
    if (this.total > LIMITS.reportBytes) return false;
    return this.readSlice() || this.openReplacement();
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private readSlice(): boolean {
    const { size } = fstatSync(this.descriptor);
    const known = this.fingerprint.length;
    if (size === 0 && known === 0) return false;
    const buffer = Buffer.allocUnsafe(known + Math.min(Math.max(size - this.offset, 0), SLICE_BYTES));
    const bytes = buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, this.offset - known));
    if (!bytes.subarray(0, known).equals(this.fingerprint)) {
      this.report.note('The report file was overwritten, so lines may be lost. Append to it, with >>.');
      this.report.endLine();
      this.offset = 0;
      this.fingerprint = NOTHING;
      return true;
    }
    const fresh = bytes.subarray(known);
    this.offset += fresh.length;
    this.total += fresh.length;
    this.fingerprint = bytes.subarray(-FINGERPRINT_BYTES);
    this.report.write(fresh);
    if (this.total > LIMITS.reportBytes) {
      this.report.fail(`the report is over the limit of ${LIMITS.reportBytes} bytes. Report totals, not each step`);
    }
    return fresh.length > 0;
  }

  private openReplacement(): boolean {
    let descriptor: number;
    try {
      const stats = lstatSync(this.path, { throwIfNoEntry: false });
      if (!stats || stats.ino === this.inode) return false;
      if (!stats.isFile()) return this.refuse();
      // The path may change again, so the flags and the check of what was opened are what count.
      descriptor = openSync(this.path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    } catch {
      return this.refuse();
    }
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.uid !== this.owner || stats.nlink > 1) {
      closeSync(descriptor);
      return this.refuse();
    }
    // The old file may have had a last write since it was read.
    if (this.readSlice()) {
      closeSync(descriptor);
      return true;
    }
    this.close();
    this.descriptor = descriptor;
    this.inode = stats.ino;
    return true;
  }

  private refuse(): false {
    if (!this.refused) this.report.note("The report file is no longer a plain file of the job's own, and is not read.");
    this.refused = true;
    return false;
  }
}
