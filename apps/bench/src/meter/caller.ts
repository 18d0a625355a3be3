// Prints how many milliseconds longer a call takes through $OPENAI_BASE_URL than straight to the provider.
// Its arguments: the provider's URL and key, the number of calls to time, and the pause after each.
import { Agent, request } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { median } from '../timing';

const WARM_UP_CALLS = 3000;
const [directUrl = '', directKey = '', count, pauseMs] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true });
const body = JSON.stringify({
  model: 'gpt-4o-mini',
  max_completion_tokens: 1024,
  messages: [{ role: 'user', content: 'Which invoices have no payment? '.repeat(64) }],
});

function timeCall(baseUrl: string, key: string): Promise<number> {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const start = performance.now();
  return new Promise((resolve, reject) => {
    request(`${baseUrl}/chat/completions`, { method: 'POST', headers, agent }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`A call was answered ${reply.statusCode}.`));
      reply.resume().on('end', () => resolve(performance.now() - start));
    })
      .on('error', reject)
      .end(body);
  });
}

/** The two ways take turns, so that a slow spell falls on both. */
async function added(calls: number, pause: number): Promise<number> {
  const [through, direct]: [number[], number[]] = [[], []];
  while (through.length < calls) {
    if (pause > 0) await delay(pause);
    through.push(await timeCall(process.env.OPENAI_BASE_URL ?? '', process.env.OPENAI_API_KEY ?? ''));
    if (pause > 0) await delay(pause);
    direct.push(await timeCall(directUrl, directKey));
  }
  return median(through) - median(direct);
}

void added(WARM_UP_CALLS, 0).then(async () => console.log(String(await added(Number(count), Number(pauseMs)))));
