// Serves the page, and passes the feed on to it. The API allows no CORS, and this way the token stays out of the browser.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';

const { MIDWATCH_URL, MIDWATCH_TOKEN, PORT = '8080' } = process.env;
if (!MIDWATCH_URL || !MIDWATCH_TOKEN) {
  console.error('Usage: MIDWATCH_URL=… MIDWATCH_TOKEN=… node server.mjs');
  process.exit(64);
}
const page = readFileSync(new URL('index.html', import.meta.url));

async function passFeed(request, response, query) {
  const closing = new AbortController();
  response.on('close', () => closing.abort());
  // A browser gives up on any other status. After a 200 that ends, it tries again.
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write('retry: 1000\n\n');
  const reply = await fetch(`${MIDWATCH_URL}/api/v1/events/stream${query}`, {
    headers: { authorization: `Bearer ${MIDWATCH_TOKEN}`, 'last-event-id': request.headers['last-event-id'] ?? '' },
    signal: closing.signal,
  });
  if (!reply.ok) {
    const { detail } = await reply.json();
    if (reply.status >= 429) throw new Error(detail);
    // A wrong token or query, which another try would not mend.
    return response.end(`event: refused\ndata: ${JSON.stringify(detail)}\n\n`);
  }
  response.write('event: connected\ndata:\n\n');
  await pipeline(reply.body, response);
}

const server = createServer((request, response) => {
  const [, path, query] = /^([^?]*)(.*)/.exec(request.url);
  // Another site could point its own name at this port.
  if (!/^(127\.0\.0\.1|localhost)(:|$)/.test(request.headers.host)) return response.writeHead(421).end();
  if (path === '/') return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
  if (path !== '/feed') return response.writeHead(404).end();
  passFeed(request, response, query).catch((error) => {
    if (!response.destroyed) console.error(error.message);
    response.end();
  });
});
server.listen(Number(PORT), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
