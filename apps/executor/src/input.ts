import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { LIMITS, messageOf, type InputSource, type Unmet } from '#libs/contracts';

const FETCH_MS = 60_000;

/** A runner's input, as it stood when the run was about to start. */
export interface Input {
  revision: string;
  /** Absent when it is larger than can be checked or handed over, or is `binary`. */
  text?: string;
  /** It is not UTF-8, and would arrive garbled. */
  binary?: true;
  changedAt?: Date;
}

/** An input that is not there to be read. */
export class InputFault extends Error {
  constructor(readonly unmet: Unmet) {
    super(unmet.reason);
  }
}

interface InputAccess {
  expand(text: string): string;
  capture(command: string, timeoutMs: number): Promise<{ ok: true; stdout: string } | { ok: false; error: string }>;
}

export async function loadInput({ file, url, command }: InputSource, access: InputAccess): Promise<Input> {
  try {
    if (file !== undefined) return await fromFile(file);
    if (url !== undefined) return await fromUrl(access.expand(url));
    const captured = await access.capture(command ?? '', FETCH_MS);
    if (!captured.ok) throw new Error(captured.error);
    return await consume([Buffer.from(captured.stdout)]);
  } catch (error) {
    // An export that never arrived is as stale as can be.
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') {
      throw new InputFault({ precondition: 'input_stale', reason: `the input ${file} is not there` });
    }
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
    throw new InputFault({
      precondition: 'not_ready',
      dependency: 'tool',
      reason: `the input cannot be read: ${messageOf(cause)}`,
    });
  }
}

async function fromFile(path: string): Promise<Input> {
  const status = await stat(path);
  if (!status.isFile()) throw new Error(`${path} is not a file`);
  return { changedAt: status.mtime, ...(await consume(createReadStream(path))) };
}

async function fromUrl(address: string): Promise<Input> {
  const url = new URL(address);
  const login = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const headers = login === ':' ? undefined : { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
  url.username = url.password = '';
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(FETCH_MS) });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`its URL answered HTTP ${response.status}`);
  }
  const changed = Date.parse(response.headers.get('last-modified') ?? '');
  return { changedAt: Number.isNaN(changed) ? undefined : new Date(changed), ...(await consume(response.body ?? [])) };
}

/** Hashes any amount, and keeps the text only while it is small enough. */
async function consume(chunks: Readable | AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Input> {
  const hash = createHash('sha256');
  let kept: Uint8Array[] | undefined = [];
  let bytes = 0;
  for await (const chunk of chunks as AsyncIterable<Uint8Array>) {
    hash.update(chunk);
    bytes += chunk.length;
    if (bytes > LIMITS.sourceInputBytes) kept = undefined;
    kept?.push(chunk);
  }
  const whole = kept && Buffer.concat(kept);
  const revision = hash.digest('hex');
  return whole && !isUtf8(whole)
    ? { revision, binary: true }
    : { revision, text: whole && new TextDecoder().decode(whole) };
}
