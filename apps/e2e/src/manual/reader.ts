// Does what a page of the manual tells its reader to do. docs/contributing.md has the conventions.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadEmbedded } from '#libs/embedded';
import { eventually, tempFolder } from '#libs/testing';
import { blocksIn } from './markdown';

const KEEPS_RUNNING = /\s*# keeps running$/;
/** These change nothing, so they are repeated until they show what the page says. */
const LOOKS = /^(midwatch (why \S+|incidents|outbox|probers|check \S+)|cat \S+|wc -l \S+)$/;

/** A line of the manual, in which `…` stands for anything, as a pattern for a whole line. */
function asPattern(line: string): RegExp {
  return new RegExp(`^${line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*')}$`, 'm');
}

function assertHas(notices: string[], shown: string): void {
  const patterns = shown.trim().split('\n').map(asPattern);
  const isShown = (notice: string): boolean => patterns.every((pattern) => pattern.test(notice));
  assert(notices.some(isShown), `${notices.join('\n\n')}\nlacks the notice:\n${shown}`);
}

export class Reader {
  readonly cwd = tempFolder();
  lastOutput = '';
  /** The last id that was printed with each prefix. */
  private readonly ids = new Map<string, string>();
  private readonly running: (() => Promise<unknown>)[] = [];

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** `received` gives the notices that a channel has so far. */
  async follow(page: string, received: () => string[] = () => []): Promise<void> {
    try {
      for (const { lead, language, text } of blocksIn(page)) {
        const file = /^`(\S+)`(,.*)?:$/.exec(lead)?.[1];
        if (file) this.write(file, this.withIds(text));
        if (language === 'console') for (const step of text.split(/^\$ /m).slice(1)) await this.take(step);
        if (language === 'text') await eventually(() => assertHas(received(), text));
      }
    } finally {
      await Promise.all(this.running.splice(0).map((stop) => stop()));
    }
  }

  write(file: string, text: string): void {
    mkdirSync(dirname(join(this.cwd, file)), { recursive: true });
    writeFileSync(join(this.cwd, file), text);
  }

  private async take(step: string): Promise<void> {
    const [written = '', ...lines] = step.trim().split('\n');
    const command = this.withIds(written);
    const showsLines = ({ stdout, all }: Printed): void => {
      for (const line of lines) assert(asPattern(line).test(stdout), `$ ${command}\n${all}\nlacks the line: ${line}`);
    };
    if (KEEPS_RUNNING.test(command)) {
      const { printed, stop } = await this.start(command.replace(KEEPS_RUNNING, ''));
      this.running.push(stop);
      return eventually(() => showsLines(printed));
    }
    const run = async (): Promise<void> => {
      const { printed, closed } = await this.start(command);
      const [code] = await closed;
      assert(code === 0, `$ ${command}\n${printed.all}\nexited with ${String(code)}`);
      showsLines(printed);
      this.lastOutput = printed.stdout;
      for (const [id, prefix = ''] of printed.stdout.matchAll(/\b(run_|prb_)[0-9a-f]{12,}/g)) this.ids.set(prefix, id);
    };
    await (LOOKS.test(command) ? eventually(run) : run());
  }

  private async start(command: string): Promise<Started> {
    const [program, ...args] = (await loadEmbedded()).tethered(['bash', '-o', 'pipefail', '-c', command]);
    // A group of its own, so that a signal reaches what the shell started.
    const child = spawn(program, args, {
      cwd: this.cwd,
      env: this.env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const printed = { stdout: '', all: '' };
    child.stdout.setEncoding('utf8').on('data', (text: string) => (printed.stdout += text));
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (printed.all += text));
    const closed = once(child, 'close');
    const stop = (): Promise<unknown> => {
      assert(child.exitCode === null, `$ ${command}\n${printed.all}\ndid not keep running`);
      process.kill(-(child.pid as number), 'SIGTERM');
      return closed;
    };
    return { printed, closed, stop };
  }

  private withIds(text: string): string {
    return text.replace(/\b(run_|prb_)…/g, (placeholder, prefix: string) => this.ids.get(prefix) ?? placeholder);
  }
}

interface Printed {
  stdout: string;
  /** Both streams. */
  all: string;
}

interface Started {
  printed: Printed;
  closed: Promise<unknown[]>;
  stop: () => Promise<unknown>;
}
