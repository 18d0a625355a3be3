import { ApiError, type Client, Unreachable } from '#libs/client';
import type { Finding } from '#libs/contracts';
import { dataFolder, inspectInstallation, readInstallation } from '#libs/embedded';
import { clientFor, isRemote } from '../connection';
import { EXIT, START_IT } from '../failure';
import type { Options } from '../options';
import { type Colour, print, printJson } from '../output/streams';
import { oneLine } from '../output/text';

const COLOURS: Record<Finding['level'], Colour | undefined> = { ok: undefined, warning: 'yellow', error: 'red' };

export async function doctor(options: Options): Promise<void> {
  const findings = isRemote(options) ? await askGateway(await clientFor(options)) : await inspectLocal(options);
  if (options.json) printJson(findings);
  else findings.forEach(printFinding);
  if (findings.some((finding) => finding.level === 'error')) process.exitCode = EXIT.failed;
}

async function inspectLocal(options: Options): Promise<Finding[]> {
  const folder = dataFolder(options.data);
  const findings = await inspectInstallation(folder);
  if (hasInstallation(folder)) return [...findings, ...(await askGateway(await clientFor(options)))];
  return [...findings, { check: 'gateway', level: 'error', detail: `none is known for ${folder}`, fix: START_IT }];
}

function hasInstallation(folder: string): boolean {
  try {
    return readInstallation(folder) !== undefined;
  } catch {
    // The folder's own findings say why it cannot be read.
    return false;
  }
}

async function askGateway(client: Client): Promise<Finding[]> {
  try {
    return await client.doctor();
  } catch (error) {
    if (error instanceof ApiError) {
      const fix = error.problem.status < 500 ? 'Check MIDWATCH_TOKEN and its role.' : "Look at the gateway's log.";
      return [{ check: 'gateway', level: 'error', detail: error.message, fix }];
    }
    if (!(error instanceof Unreachable)) throw error;
    const failing = await failingServers(client);
    return failing.length > 0 ? failing : [{ check: 'gateway', level: 'error', detail: error.message, fix: START_IT }];
  }
}

/** A gateway with no database cannot check a token, but `/health` needs none and names what is away. */
async function failingServers(client: Client): Promise<Finding[]> {
  const health = await client.health().catch(() => undefined);
  return Object.entries(health?.checks ?? {})
    .filter(([, detail]) => detail !== 'ok')
    .map(([check, detail]) => ({ check, level: 'error', detail, fix: 'Bring it back; Midwatch then carries on.' }));
}

function printFinding({ level, check, detail, fix }: Finding): void {
  print(`${level.padEnd(8)} ${oneLine(`${check}: ${detail}`)}`, COLOURS[level]);
  if (fix) print(`         fix: ${fix}`);
}
