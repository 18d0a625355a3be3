import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ErrorCode, McpError, type CallToolResult, type Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { AGENT_LIMITS, cut, type McpServer } from '#libs/contracts';
import { version } from '#libs/platform';
import { Declined, Failure, rootCause, toolFailure } from '../failure';
import { safeName } from '../models/model';
import { overHttp, overStdio, type Link } from './mcp-transports';
import type { Programs } from './programs';
import type { Outside, Tool } from './tool';

const LEAVE_MS = 1000;
const MENDABLE: number[] = [ErrorCode.InvalidParams, ErrorCode.InternalError];

/** One MCP server, for the length of an attempt. It is offered no roots and no sampling, so it can ask for nothing. */
export class McpConnection {
  private readonly client = new Client({ name: 'midwatch', version: version() });
  private readonly label: string;
  private link?: Link;
  private lastFault?: string;

  constructor(
    private readonly name: string,
    private readonly server: McpServer,
    private readonly outside: Outside,
  ) {
    this.label = `The MCP server ${name}`;
    this.client.onerror = (error) => (this.lastFault = cut(rootCause(error), 300));
  }

  /** Connects, and gives the tools that may be called. */
  async open(programs: Programs): Promise<Tool<Record<string, unknown>>[]> {
    const { server, outside, label } = this;
    const offered: McpTool[] = [];
    try {
      this.link = server.command ? await overStdio(server, programs, outside) : overHttp(label, server, outside);
      await this.connect(this.link);
      let cursor: string | undefined;
      for (let pages = 0; pages === 0 || cursor !== undefined; pages++) {
        const page = await this.client.listTools({ cursor }, this.options());
        offered.push(...page.tools.filter(({ name }) => server.only?.includes(name) ?? true));
        if (Math.max(offered.length, pages) > AGENT_LIMITS.mcpTools)
          throw toolFailure(`${label} has over ${AGENT_LIMITS.mcpTools} tools. Name those that are needed in "only".`);
        cursor = page.nextCursor;
      }
    } catch (error) {
      throw this.failure(error);
    }
    const missing = server.only?.find((wanted) => !offered.some(({ name }) => name === wanted));
    if (missing) throw toolFailure(`${label} has no tool ${missing}. Correct its "only".`);
    return offered.map((tool) => ({
      name: safeName(`${this.name}__${tool.name}`),
      description: cut(tool.description ?? tool.title ?? tool.name, 4000),
      schema: tool.inputSchema,
      checksItself: true,
      run: (input) => this.call(tool, input),
    }));
  }

  async close(): Promise<void> {
    await Promise.race([this.link?.leave?.().catch(() => undefined), delay(LEAVE_MS, undefined, { ref: false })]);
    await this.client.close();
  }

  /** The SDK's timeout and signal do not cover the notification that ends the handshake. */
  private async connect({ transport }: Link): Promise<void> {
    const { signal, patience } = this.outside;
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(patience.toolMs * 2)]);
    const hangUp = (): void => void transport.close();
    deadline.addEventListener('abort', hangUp);
    await this.client.connect(transport, this.options()).finally(() => deadline.removeEventListener('abort', hangUp));
  }

  private async call({ name, annotations }: McpTool, input: Record<string, unknown>): Promise<string> {
    (this.link as Link).repeatable = Boolean(annotations?.readOnlyHint || annotations?.idempotentHint);
    const result = await this.client
      .callTool({ name, arguments: input }, undefined, this.options())
      .catch((error: unknown) => {
        throw error instanceof McpError && MENDABLE.includes(error.code)
          ? new Declined(error.message)
          : this.failure(error);
      });
    const { content, structuredContent, isError } = result as CallToolResult;
    const text = content.map(textOf).join('\n') || JSON.stringify(structuredContent ?? {});
    if (isError) throw new Declined(text);
    return text;
  }

  /** The SDK never takes its listener off a signal, so each request gets one of its own. */
  private options(): RequestOptions {
    return { signal: AbortSignal.any([this.outside.signal]), timeout: this.outside.patience.toolMs };
  }

  private failure(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const cause = cut(this.link?.lostBecause ?? rootCause(error), 1000);
    const before = this.lastFault && !cause.includes(this.lastFault) ? ` (after: ${this.lastFault})` : '';
    return toolFailure(`${this.label} failed: ${cause}${before}`);
  }
}

function textOf(block: CallToolResult['content'][number]): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
  return `[A block of type ${block.type} is left out.]`;
}
