import type { Prober } from '#libs/contracts';
import { clientFor, connect } from '../connection';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { note, print, printJson, printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

const COLUMNS: Columns<Prober> = {
  PROBER: (prober) => prober.prober_id,
  NETWORK: (prober) => prober.network_label,
  STATUS: ({ status, in_contact }) => (status === 'enrolled' && !in_contact ? 'silent' : status),
  'LAST CONTACT': ({ last_contact_at }) => last_contact_at && seconds(last_contact_at),
};

export async function list(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.probers(limit),
    show: (items) => printTable(items, COLUMNS),
    none: 'No probers. Make one with `midwatch probers add --network LABEL`.',
  });
}

export async function add(options: Options & { network: string }): Promise<void> {
  const { client, url } = await connect(options);
  const { public_url = url } = await client.settings();
  const prober = await client.addProber({ network_label: options.network });
  if (options.json) return printJson(prober);
  note('Give `midwatch prober` this environment on that network. Keep the key now: it is shown this once.');
  // A shell needs quotes only for a space. The environment files of kubectl and `docker run` keep them in the value.
  const label = prober.network_label.includes(' ') ? `"${prober.network_label}"` : prober.network_label;
  print(`MIDWATCH_CONTROL_ORIGIN=${public_url.replace(/\/+$/, '')}
MIDWATCH_PROBER_ID=${prober.prober_id}
MIDWATCH_PROBER_KEY=${prober.key}
MIDWATCH_NETWORK_LABEL=${label}`);
}

export async function revoke(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  await client.revokeProber(id);
  printResult(options, { prober_id: id, revoked: true }, `Revoked ${id}. What it reported is kept.`);
  for (const warning of (await client.status()).warnings) if (warning.includes(id)) note(`warning: ${warning}`);
}
