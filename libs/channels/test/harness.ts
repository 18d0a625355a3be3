import type { Channel, Delivery, Incident, NoticeBody } from '#libs/contracts';
import { send } from '../src';

export const LOG = 'https://watch.example.org/runs/run_1';
export const ACK = 'https://watch.example.org/ack/inc_1?until=1&signature=a_b_c';

export function page(symptom = 'duplicate rows'): NoticeBody {
  const incident: Incident = {
    incident_id: 'inc_1',
    subject: 'ledger-sync',
    class: 'state',
    status: 'open',
    paged: true,
    symptom,
    run_id: 'run_1',
    opened_at: '2027-03-01T12:00:00.000Z',
    resolved_at: null,
  };
  const text = `AGENT ledger-sync\nCLASS state\nSYMPT ${symptom}\nFIRST midwatch logs run_1\nLOG   ${LOG}\nACK   ${ACK}`;
  return { kind: 'page', text, incident };
}

/** Sends to a stand-in. Only its own variables are looked up, so no test can reach a real provider. */
export async function deliver(
  { channel, env }: { channel: object; env: Record<string, string> },
  body = page(),
  timeoutMs = 60_000,
): Promise<Delivery> {
  process.env.MAIL_PROVIDER = env.MAIL_PROVIDER ?? '';
  return {
    permanent: false,
    ...(await send(channel as Channel, (name) => env[name], { id: 'ntc_1', body }, timeoutMs)),
  };
}
