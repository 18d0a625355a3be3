import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline';
import { LIMITS } from '#libs/contracts';
import { EXIT, Failure } from './failure';

/** A byte order mark and a CRLF, which are not part of the value. */
const FRAMING_BYTES = 5;

export async function readSecretValue(name: string): Promise<string> {
  const value = process.stdin.isTTY ? await promptUnseen(`Value of ${name}: `) : await readPiped();
  if (value === '') {
    throw new Failure(EXIT.usage, `The value is empty. Give it on stdin: midwatch secrets set ${name} < file`);
  }
  if (Buffer.byteLength(value) > LIMITS.secretBytes) throw tooLarge();
  return value;
}

async function readPiped(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > LIMITS.secretBytes + FRAMING_BYTES) throw tooLarge();
  }
  if (!isUtf8(bytes)) throw new Failure(EXIT.usage, 'The value is not UTF-8 text. Save it as UTF-8, or as base64.');
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, '');
}

function promptUnseen(prompt: string): Promise<string> {
  // With no output stream, readline edits the line and echoes nothing.
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(prompt);
  return new Promise((resolve, reject) => {
    const lines: string[] = [];
    reader.on('line', (line) => {
      // The lines of a paste arrive together, and its first alone would be a wrong value.
      if (lines.push(line) === 1) setImmediate(() => reader.close());
    });
    reader.on('close', () => {
      process.stderr.write('\n');
      if (lines.length === 0)
        reject(new Failure(EXIT.failed, 'No value was entered, so nothing was saved. Run this again to give one.'));
      else if (lines.length === 1 && reader.line === '') resolve(lines[0]!);
      else reject(new Failure(EXIT.usage, 'The prompt takes one line. Give a longer value on stdin, from a file.'));
    });
  });
}

function tooLarge(): Failure {
  const limit = `${LIMITS.secretBytes / 1024} KiB`;
  return new Failure(EXIT.usage, `The value is over ${limit}. Keep it in a file, and store the file's path.`);
}
