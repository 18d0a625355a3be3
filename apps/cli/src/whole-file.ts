import { rmSync } from 'node:fs';
import { open, rename, stat, type FileHandle } from 'node:fs/promises';
import { messageOf } from '#libs/contracts';
import { EXIT, Failure } from './failure';
import { SIGNALS } from './signals';

/** The file appears, or replaces the one that is there, only once it is whole and on the disk. */
export async function writeWhole<T>(file: string, write: (handle: FileHandle) => Promise<T>): Promise<T> {
  const cannotWrite = (reason: string): Failure =>
    new Failure(EXIT.failed, `Cannot write ${file}: ${reason}\nName a file in a folder that you can write.`);
  if ((await stat(file).catch(() => undefined))?.isFile() === false) throw cannotWrite('it is not a regular file.');
  const partial = `${file}.${process.pid}.partial`;
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  const handle = await open(partial, 'wx', 0o600).catch((error: unknown) => {
    throw cannotWrite(messageOf(error));
  });
  for (const signal of SIGNALS) process.once(signal, abandon);
  try {
    const result = await write(handle);
    await handle.sync();
    await rename(partial, file);
    return result;
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? cannotWrite(messageOf(error)) : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abandon);
    await handle.close();
    rmSync(partial, { force: true });
  }
}
