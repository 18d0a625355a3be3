import { Refusal } from '#libs/contracts';

interface Unit {
  /** The program and its arguments. */
  command: string[];
  environment: Record<string, string>;
  /** Holds the settings and secrets that do not belong in a unit, which anyone may read. It need not exist. */
  environmentFile: string;
  /** For the system's manager: whom it runs as. Undefined is a unit of the user's own manager. */
  user?: string;
}

/** A systemd unit that runs `midwatch up`. */
export function unitText({ command, environment, environmentFile, user }: Unit): string {
  const [program = '', ...args] = command;
  const lines = [
    '[Unit]',
    'Description=Midwatch',
    // A user's manager has no such target.
    ...(user === undefined ? [] : ['Wants=network-online.target', 'After=network-online.target']),
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    'Type=exec',
    ...(user === undefined ? [] : [`User=${literal(user)}`]),
    // Variables are expanded in the arguments, and not in the program's path.
    `ExecStart=${[program, ...args.map((arg) => arg.replaceAll('$', '$$$$'))].map(quoted).join(' ')}`,
    ...Object.entries(environment).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    `EnvironmentFile=-${literal(environmentFile).replace(/[\\*?[]/g, '\\$&')}`,
    'Restart=always',
    'RestartSec=5',
    '# Only `up` gets SIGTERM. It lets runs finish, up to drain_timeout, and has a deadline for each later step.',
    'KillMode=mixed',
    'TimeoutStopSec=25h',
    '# A job that runs out of memory must not take the service with it.',
    'OOMPolicy=continue',
    '',
    '[Install]',
    `WantedBy=${user === undefined ? 'default' : 'multi-user'}.target`,
  ];
  return `${lines.join('\n')}\n`;
}

function literal(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new Refusal('invalid', `A unit cannot hold the control character in ${JSON.stringify(text)}. Rename it.`);
  return text.replaceAll('%', '%%');
}

function quoted(word: string): string {
  return /^[\w./:=-]+$/.test(word) ? word : `"${literal(word).replace(/["\\]/g, '\\$&')}"`;
}
