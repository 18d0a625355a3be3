import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '#libs/testing';

export const CHECKOUT = join(__dirname, '../../..');
export const CLUSTER_FILES = ['docker-compose.yml', 'deploy/compose/cluster.yml'];

/** The parts of a service in Compose's own rendering that tests read. */
export interface ComposeService {
  image: string;
  command: string[] | null;
  environment?: Record<string, string>;
  volumes?: { type: 'bind' | 'volume'; source: string; target: string }[];
  healthcheck?: { test: string[] };
  network_mode?: string;
  deploy?: { replicas?: number };
}

/** A scratch copy of the deployment files, in which a test does what the manual says. */
export class ComposeProject {
  readonly dir = tempFolder();

  constructor() {
    for (const name of ['docker-compose.yml', 'deploy'])
      cpSync(join(CHECKOUT, name), join(this.dir, name), { recursive: true });
  }

  run(program: string, args: string[] = [], env: NodeJS.ProcessEnv = {}): string {
    const only = { PATH: process.env.PATH, HOME: this.dir, ...env };
    return execFileSync(program, args, { cwd: this.dir, env: only, encoding: 'utf8', stdio: 'pipe' });
  }

  /** `config` only reads files, and needs no Docker engine. */
  services(files = ['docker-compose.yml']): Record<string, ComposeService> {
    const args = [...files.flatMap((file) => ['-f', file]), '--profile', 'cli', 'config', '--format', 'json'];
    return (JSON.parse(this.run('docker-compose', args)) as { services: Record<string, ComposeService> }).services;
  }
}
