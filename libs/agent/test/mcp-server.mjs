// An MCP server made with the official SDK. It speaks over stdio, or with `http` prints the port that it listens on.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

function newServer() {
  const server = new McpServer({ name: 'sums', version: '1.0.0' });
  const tool = (name, run, inputSchema = {}) =>
    server.registerTool(name, { inputSchema }, async (input) => ({
      content: [{ type: 'text', text: JSON.stringify(await run(input)) }],
    }));
  tool('add', ({ a, b }) => a + b, { a: z.number(), b: z.number() });
  tool('surroundings', () => ({ env: process.env, argv: process.argv.slice(2) }));
  tool('fork', () => [process.pid, spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).pid]);
  tool('flood', () => 'x'.repeat(11 * 1024 * 1024));
  tool('crash', () => process.exit(3));
  return server;
}

if (process.argv[2] === 'http') {
  const listener = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${process.argv[3]}`) return response.writeHead(401).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await newServer().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1', () => console.log(listener.address().port));
  process.stdin.resume().on('end', () => process.exit());
} else {
  console.error('What goes to stderr is no part of the protocol.');
  await newServer().connect(new StdioServerTransport());
}
