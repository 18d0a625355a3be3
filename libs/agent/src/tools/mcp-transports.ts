import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { AGENT_LIMITS, type McpServer } from '#libs/contracts';
import { fetchOrFail } from './fetch';
import type { Programs } from './programs';
import { expandAll, type Outside } from './tool';

export interface Link {
  transport: Transport;
  /** Why the connection ended, where the transport's own error would not say. */
  lostBecause?: string;
  /** The request under way does no harm if it is made twice. */
  repeatable: boolean;
  /** Ends the session that the server keeps, if it keeps one. */
  leave?(): Promise<void>;
}

/**
 * The SDK's stdio client would spawn the server from the executor, which it could then outlive. So the server runs as
 * a command, on two named pipes, and the SDK's transport for a given pair of streams speaks to it.
 */
export async function overStdio(server: McpServer, programs: Programs, outside: Outside): Promise<Link> {
  const argv = (server.command ?? []).map((word) => outside.expand(word));
  const variables = expandAll(server.env, outside);
  const folder = await programs.folder();
  // Only who knows their names can open them.
  const pipes: [string, string] = [join(folder, randomUUID()), join(folder, randomUUID())];
  await promisify(execFile)('mkfifo', ['-m', '666', ...pipes]);
  const settings = { env: undefined, env_file: undefined };
  const { done } = programs.start({ argv, settings, variables, pipes, onOutput: () => undefined });
  // Opened both ways, a pipe does not wait for its other end.
  const open = (path: string, readable: boolean): Socket => {
    const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
    return new Socket({ fd, readable, writable: !readable }).on('error', () => undefined);
  };
  const [toServer, fromServer] = [open(pipes[0], false), open(pipes[1], true)];
  const transport = new StdioServerTransport(fromServer, toServer, { maxBufferSize: AGENT_LIMITS.mcpBytes });
  const link: Link = { transport, repeatable: true };
  void done.then(async ({ result }) => {
    link.lostBecause = result.error ?? 'it exited';
    await transport.close();
    toServer.destroy();
    fromServer.destroy();
  });
  return link;
}

export function overHttp(label: string, server: McpServer, outside: Outside): Link {
  const credential = outside.credentialIn([...Object.values(server.headers ?? {}), server.url ?? '']);
  const send: FetchLike = async (url, init) => {
    // The stream that a client may listen on, and the end of a session, are optional: their refusal fails nothing.
    const response =
      init?.method === 'POST'
        ? await fetchOrFail(() => fetch(url, init), { label, repeatable: link.repeatable, credential }, outside)
        : await fetch(url, init);
    let bytes = 0;
    const bound = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) <= AGENT_LIMITS.mcpBytes) return controller.enqueue(chunk);
        link.lostBecause = `its answer is over ${AGENT_LIMITS.mcpBytes} bytes`;
        void transport.close();
      },
    });
    return response.body ? new Response(response.body.pipeThrough(bound), response) : response;
  };
  const transport = new StreamableHTTPClientTransport(new URL(outside.expand(server.url ?? '')), {
    requestInit: { headers: expandAll(server.headers, outside) },
    redirectPolicy: 'same-origin',
    fetch: send,
  });
  const link: Link = { transport, repeatable: true, leave: () => transport.terminateSession() };
  return link;
}
