// The calls whose replies take long, and are read as they come.
import type { OperationMessage, StepProgress } from '#libs/contracts';
import { API } from './calls';
import { ApiError, Unreachable } from './errors';
import { readBlocks } from './server-sent';
import { open, type Access, type Call } from './transport';

type OnProgress = (progress: StepProgress) => void;

export async function* download(access: Access, route: string): AsyncGenerator<Uint8Array> {
  const reply = await open(access, { method: 'GET', path: API + route });
  try {
    yield* reply;
  } catch (error) {
    throw new Unreachable(access.url, `its reply broke off (${(error as Error).message})`);
  }
}

/** Calls a route that takes long and reports its progress. */
export async function operate<Result>(
  access: Access,
  route: string,
  call: Pick<Call, 'body' | 'upload'>,
  onProgress?: OnProgress,
): Promise<Result> {
  const headers = { accept: 'text/event-stream' };
  const reply = await open(access, { ...call, method: 'POST', path: API + route, headers, silenceMs: 0 });
  for await (const { data } of readBlocks<OperationMessage<Result>>(access, reply)) {
    if (data?.kind === 'done') return data.result;
    if (data?.kind === 'failed')
      throw new ApiError({ type: 'about:blank', title: 'Conflict', status: 409, detail: data.detail });
    if (data) onProgress?.(data);
  }
  throw new Unreachable(access.url, 'its reply broke off');
}

/** Calls a route that answers with its progress, and then with one message of another kind. */
export async function* messagesOf<Message extends { kind: string }>(
  access: Access,
  work: string,
  body: object,
): AsyncGenerator<Message> {
  // Comparing and swapping a large read model reports no progress, however long it takes.
  const reply = await open(access, { method: 'POST', path: `${API}/${work}`, body, silenceMs: 0 });
  for await (const { data } of readBlocks<Message>(access, reply)) {
    if (!data) continue;
    yield data;
    if (data.kind !== 'progress') return;
  }
  throw new Unreachable(access.url, `the ${work} broke off`);
}
