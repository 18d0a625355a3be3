import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '#libs/contracts';
import { dataFolder } from '#libs/embedded';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { printJson, printResult, write } from '../output/streams';
import { unitText } from '../service/unit';

interface ServiceOptions extends Options {
  print?: boolean;
  force?: boolean;
  name?: string;
  dir?: string;
  host?: string;
  port?: number;
  pool?: string[];
}

/** Jobs find their programs, and `up` its servers, as they did in the shell. No variable here holds a secret. */
const KEPT_VARIABLES = ['PATH', 'LANG', 'MIDWATCH_POSTGRES_BIN', 'MIDWATCH_NATS_SERVER'];

/** Writes a unit, and leaves it to its owner to start. */
export async function install(options: ServiceOptions): Promise<void> {
  const { name = 'midwatch', host, port, pool = [] } = options;
  const { uid, username } = userInfo();
  const isSystem = uid === 0;
  const data = dataFolder(options.data);
  const flags = [
    ['--data', data],
    ['--host', host],
    ['--port', port?.toString()],
    ...pool.map((one) => ['--pool', one]),
  ];
  const kept = KEPT_VARIABLES.map((variable) => [variable, process.env[variable]]);
  const unit = unitText({
    command: [process.execPath, join(__dirname, '..', 'main.js'), 'up', ...flags.filter(hasValue).flat()],
    // Nobody is waiting at a terminal, so runs get as long to finish as under `serve`.
    environment: { ...Object.fromEntries(kept.filter(hasValue)), MIDWATCH_DRAIN_TIMEOUT_MS: '60000' },
    environmentFile: join(data, 'service.env'),
    user: isSystem ? username : undefined,
  });

  const own = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user');
  const file = resolve(options.dir ?? (isSystem ? '/etc/systemd/system' : own), `${name}.service`);
  if (options.print) return options.json ? printJson({ file, unit }) : void (await write(process.stdout, unit));

  writeUnit(file, unit, options.force);
  const systemctl = isSystem ? 'systemctl' : 'systemctl --user';
  const steps = [`${systemctl} daemon-reload`, `${systemctl} enable --now ${name}`];
  // Without it, a user's services stop at logout.
  if (!isSystem) steps.push('loginctl enable-linger');
  printResult(options, { file, unit }, [`Wrote ${file}. To start it now and at boot:`, ...steps].join('\n  '));
}

function hasValue(pair: (string | undefined)[]): pair is [string, string] {
  return Boolean(pair[1]);
}

function writeUnit(file: string, unit: string, force = false): void {
  try {
    if (!force && existsSync(file) && readFileSync(file, 'utf8') !== unit)
      throw new Failure(EXIT.failed, `${file} is there already, and differs. Pass --force, or another --name.`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, unit, { mode: 0o644, flush: true });
    renameSync(`${file}.new`, file);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(EXIT.failed, `Cannot write ${file}: ${messageOf(error)}\nPass --dir, or --print.`);
  }
}
