// A pattern can backtrack for years. So it runs on a thread of its own, where it delays no other check, and is cut off.
import { Worker } from 'node:worker_threads';
import { PROBE_LIMITS } from '#libs/contracts';

const MATCHER = `
const { parentPort } = require('node:worker_threads');
const { Script, createContext } = require('node:vm');
const script = new Script('new RegExp(pattern).test(text)');
const context = createContext();
parentPort.on('message', ({ pattern, text, until }) => {
  try {
    const options = { timeout: ${PROBE_LIMITS.patternMs} };
    parentPort.postMessage(Date.now() < until && script.runInContext(Object.assign(context, { pattern, text }), options));
  } catch (error) {
    const slow = 'the pattern took over ${PROBE_LIMITS.patternMs} ms: simplify it';
    parentPort.postMessage(error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? slow : error.message);
  }
});`;

/** Whether it matched, or why that is not known. */
type Answer = boolean | string;

let matcher: Worker | undefined;
/** In the order of their questions. */
const waiting: ((answer: Answer) => void)[] = [];

function startMatcher(): Worker {
  const worker = new Worker(MATCHER, { eval: true, resourceLimits: { maxYoungGenerationSizeMb: 2 } });
  worker.on('message', (answer: Answer) => waiting.shift()?.(answer));
  worker.on('error', (error) => {
    matcher = undefined;
    for (const settle of waiting.splice(0)) settle(`the pattern could not be run: ${error.message}`);
  });
  worker.unref();
  return worker;
}

/** A question that is still queued after `patienceMs` is skipped, as its check has timed out. */
export async function matches(pattern: string, text: string, patienceMs: number): Promise<boolean> {
  (matcher ??= startMatcher()).postMessage({ pattern, text, until: Date.now() + patienceMs + PROBE_LIMITS.patternMs });
  const answer = await new Promise<Answer>((resolve) => waiting.push(resolve));
  if (typeof answer === 'string') throw new Error(answer);
  return answer;
}
