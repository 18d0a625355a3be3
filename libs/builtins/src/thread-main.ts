import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '#libs/contracts';
import { Failure } from './failure';
import type { Call, Reply } from './thread';

async function answer({ module, name, args }: Call): Promise<Reply> {
  try {
    const exported = (await import(module)) as Record<string, (...args: unknown[]) => unknown>;
    return { result: exported[name]?.(...args) };
  } catch (error) {
    return { error: messageOf(error), failureClass: error instanceof Failure ? error.failureClass : 'unknown' };
  }
}

void answer(workerData as Call).then((reply) => parentPort?.postMessage(reply));
