import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

export type { Logger };

/** Logs to stderr: JSON, or readable lines on a terminal. */
export async function createLogger(): Promise<Logger> {
  const options = { level: process.env.MIDWATCH_LOG_LEVEL ?? 'info', base: null, timestamp: stdTimeFunctions.isoTime };
  if (!process.stderr.isTTY) {
    return pino({ ...options, formatters: { level: (level) => ({ level }) } }, destination(2));
  }
  const { build } = await import('pino-pretty');
  return pino(options, build({ destination: 2, sync: true, singleLine: true }));
}
