import { styleText } from 'node:util';
import type { Options } from '../options';
import { inert, jsonText } from './text';

export type Colour = 'red' | 'green' | 'yellow' | 'bold';

/** A reader that leaves, as `head` does, is no error: the command still finishes and gives its own exit code. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      // EIO is a terminal that was closed.
      if (error.code === 'EPIPE' || error.code === 'EIO') return;
      process.exitCode = 1;
      if (stream === process.stdout) note(`error: The output could not be written: ${error.message}`);
    });
  }
}

/** Waits for a slow reader, and tells whether there still is one. */
export function write(stream: NodeJS.WriteStream, text: string): Promise<boolean> {
  return new Promise((resolve) => stream.write(text, (error) => resolve(!error)));
}

/** A job's output: exact in a file or a pipe, inert on a terminal. */
export function writeJobOutput(stream: NodeJS.WriteStream, text: string): Promise<boolean> {
  return write(stream, stream.isTTY ? inert(text) : text);
}

export function print(text: string, colour?: Colour): void {
  process.stdout.write(`${paint(inert(text), colour)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${jsonText(value, process.stdout.isTTY ? 2 : undefined)}\n`);
}

/** A command's result: the value for scripts, or a sentence for people. */
export function printResult({ json }: Options, value: unknown, sentence: string): void {
  if (json) printJson(value);
  else print(sentence);
}

/** What must leave the terminal's last line before a note is written there. */
export const beforeNote = new Set<() => void>();

/** Anything that is not the result. */
export function note(text: string): void {
  for (const clear of beforeNote) clear();
  process.stderr.write(`${inert(text)}\n`);
}

export function paint(text: string, colour?: Colour): string {
  // `hasColors` follows NO_COLOR and TERM.
  return colour && process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}
