import type { Finding } from '#libs/contracts';
import { dataFolder, inspectInstallation } from '#libs/embedded';
import { clientFor, isRemote } from '../connection';
import { EXIT } from '../failure';
import { fileFindings } from '../file-findings';
import { localFindings, remoteFindings } from '../gateway-findings';
import type { Options } from '../options';
import { printFindings } from '../output/findings';
import { withWaitingLine } from '../output/progress';
import { printJson } from '../output/streams';

const LEVELS: Finding['level'][] = ['error', 'warning', 'ok'];

export async function doctor(options: Options): Promise<void> {
  const findings = await withWaitingLine(
    'Checking',
    isRemote(options) ? remoteFindings(options) : inspectLocal(options),
  );
  if (options.json) printJson(findings);
  else printFindings(findings);
  if (findings.some((finding) => finding.level === 'error')) process.exitCode = EXIT.failed;
}

async function inspectLocal(options: Options): Promise<Finding[]> {
  const folder = dataFolder(options.data);
  const findings = [...(await inspectInstallation(folder)), ...(await localFindings(folder, options))];
  // Only a gateway that could be asked, and that has its database, says whether the relay runs.
  if (findings.some(({ check }) => check === 'relay')) findings.push(...(await fileFindings(await clientFor(options))));
  // This process and the gateway have each looked at the same disk, and the worse news stands.
  const disks = findings.filter(({ check }) => check === 'disk');
  const [worst] = disks.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  return findings.filter((finding) => finding.check !== 'disk' || finding === worst);
}
