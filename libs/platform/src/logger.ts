import { destination, levels, pino, stdTimeFunctions, type Logger } from 'pino';
import { choiceVariable } from './environment';

export type { Logger };

/** Logs to stderr: JSON, or readable lines on a terminal. */
export async function createLogger(): Promise<Logger> {
  const level = choiceVariable('MIDWATCH_LOG_LEVEL', 'info', [...Object.keys(levels.values), 'silent']);
  const options = { level, base: null, timestamp: stdTimeFunctions.isoTime };
  if (!process.stderr.isTTY) {
    return pino({ ...options, formatters: { level: (label) => ({ level: label }) } }, destination(2));
  }
  const { build } = await import('pino-pretty');
  return pino(options, build({ destination: 2, sync: true, singleLine: true }));
}
