import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { output, type Context } from './context';

const TIMEOUT_MS = 15 * 60_000;

/** One way to get a private copy of a server. */
export interface Fetcher {
  /** The package client, which must be on the PATH. */
  client: string;
  /** Fills the folder `root`, which does not exist yet. */
  fetch(root: string, context: Context): Promise<void>;
}

type Apt = (program: 'apt-get' | 'apt-cache', ...args: string[]) => Promise<string>;

/** Unpacks packages from the system's own sources. With its state kept aside, apt needs no root and changes nothing. */
export function fetchWithApt(choose: (apt: Apt) => Promise<string[]>): Fetcher {
  return {
    client: 'apt-get',
    async fetch(root, { env, signal }) {
      const state = join(root, '.apt');
      mkdirSync(join(state, 'lists', 'partial'), { recursive: true });
      // The system's hooks look after the system's own lists and caches.
      const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map(
        (hook) => `#clear APT::Update::${hook};\n`,
      );
      writeFileSync(join(state, 'apt.conf'), hooks.join(''));
      const settings = [`Dir::State::lists=${state}/lists`, `Dir::Cache=${state}`, 'Acquire::Languages=none'];
      const flags = ['-c', join(state, 'apt.conf'), ...settings.flatMap((setting) => ['-o', setting])];
      const options = { cwd: state, env: { ...env, LC_ALL: 'C' }, signal, timeout: TIMEOUT_MS };
      const apt: Apt = (program, ...args) => output(program, [...flags, ...args], options);

      // One broken source fails the update, though the package may well come from another.
      const update = await apt('apt-get', 'update', '--error-on=any').catch((error: Error) => error);
      try {
        await apt('apt-get', 'download', ...(await choose(apt)));
      } catch (error) {
        throw typeof update === 'string' ? error : update;
      }
      for (const file of readdirSync(state).filter((name) => name.endsWith('.deb'))) {
        await output('dpkg-deb', ['--extract', file, root], options);
      }
      rmSync(state, { recursive: true });
    },
  };
}

export function aptPostgres(major: number | undefined): Fetcher {
  return fetchWithApt(async (apt) => {
    const version = major ?? /postgresql-(\d+)/.exec(await apt('apt-cache', 'depends', 'postgresql'))?.[1];
    if (!version) throw new Error("apt's sources have no postgresql package");
    const packages = [`postgresql-${version}`, `postgresql-client-${version}`];
    const plan = await apt('apt-get', 'install', '--simulate', '--no-install-recommends', ...packages);
    // The shared libraries that this system lacks, less the large ones for JIT and for Debian's Perl scripts.
    const libraries = [...plan.matchAll(/^Inst (lib\S+) \(/gm)].map(([, name]) => name as string);
    return [...packages, ...libraries.filter((name) => !/llvm|libz3|perl/.test(name))];
  });
}

export function condaPostgres(client: string, major: number | undefined): Fetcher {
  return {
    client,
    async fetch(root, { env, signal }) {
      const spec = major ? `postgresql=${major}` : 'postgresql';
      const args = ['create', '--yes', '--quiet', '--prefix', root, '--override-channels', '-c', 'conda-forge', spec];
      await output(client, args, { env, signal, timeout: TIMEOUT_MS });
    },
  };
}
