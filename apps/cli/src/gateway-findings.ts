// What the gateway tells `doctor`, or else why it could not be asked.
import { ApiError, type Client, Unreachable } from '#libs/client';
import type { Finding } from '#libs/contracts';
import { loadEmbedded, readInstallation } from '#libs/embedded';
import { clientFor } from './connection';
import { CHECK_THE_URL, Failure } from './failure';
import type { Options } from './options';
import { forShell } from './output/text';

/** What to do when nothing answers, and when the token is unknown. */
interface Fixes {
  gateway: string;
  token: string;
}

export function remoteFindings(options: Options): Promise<Finding[]> {
  const token = "Set MIDWATCH_TOKEN to one of that installation's: `midwatch tokens create --role admin`.";
  return askGateway(options, { gateway: CHECK_THE_URL, token });
}

export async function localFindings(folder: string, options: Options): Promise<Finding[]> {
  const start = `Start it with \`midwatch up${options.data === undefined ? '' : ` --data ${forShell(folder)}`}\`.`;
  let hasStarted: boolean;
  try {
    hasStarted = readInstallation(folder) !== undefined;
  } catch {
    // The folder's own findings say why it cannot be read.
    return [];
  }
  if (!hasStarted) {
    const fix = `${start} For one that is elsewhere, pass --data DIR, or set MIDWATCH_URL and MIDWATCH_TOKEN.`;
    return [fault('gateway', `Midwatch has not been started in ${folder}.`, fix)];
  }
  const findings = await askGateway(options, {
    gateway: '`midwatch up` is running, and restarts it. If this lasts, read what `up` prints.',
    token: 'Unset MIDWATCH_TOKEN: a local installation needs none.',
  });
  // While it is stopped, whatever answers on its port is something else.
  const wasRefused = findings.some(({ check }) => check === 'gateway' || check === 'token');
  if (!wasRefused || (await loadEmbedded()).recordedPids(folder).up !== undefined) return findings;
  return [fault('gateway', `Midwatch is not running on ${folder}.`, start)];
}

async function askGateway(options: Options, fixes: Fixes): Promise<Finding[]> {
  let client: Client | undefined;
  try {
    client = await clientFor(options);
    return await client.doctor();
  } catch (error) {
    if (error instanceof Failure) return [fault('environment', error.message)];
    if (error instanceof ApiError) return [refusal(error, fixes)];
    if (!client || !(error instanceof Unreachable)) throw error;
    const failing = await failingServers(client);
    return failing.length > 0 ? failing : [fault('gateway', error.message, fixes.gateway)];
  }
}

function refusal({ problem: { status, detail } }: ApiError, fixes: Fixes): Finding {
  if (status === 401) return fault('token', detail, fixes.token);
  if (status === 403) return fault('token', detail, 'Use an admin token: `midwatch tokens create --role admin`.');
  return fault('gateway', detail, status < 500 ? fixes.gateway : "Read the gateway's log.");
}

/** A gateway with no database cannot check a token, but `/health` needs none and names what is away. */
async function failingServers(client: Client): Promise<Finding[]> {
  const { checks = {} } = (await client.health().catch(() => undefined)) ?? {};
  return Object.entries({ postgres: 'DATABASE_URL', nats: 'NATS_URL' }).flatMap(([server, variable]) => {
    const answer = checks[server] ?? 'ok';
    return answer === 'ok' ? [] : fault(server, answer, `Start it, or correct ${variable}. Midwatch then carries on.`);
  });
}

function fault(check: string, detail: string, fix?: string): Finding {
  return { check, level: 'error', detail, fix };
}
