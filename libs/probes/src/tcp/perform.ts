import { PROBE_LIMITS, type TcpCheck } from '#libs/contracts';
import { connectTo, reasonOf, withoutBrackets } from '../connect';
import { quoted, unmet, type Trial } from '../trial';

const OPENING_CHARS = 100;

export async function perform(trial: Trial, { host, port, send, expect }: TcpCheck): Promise<void> {
  const socket = await connectTo(trial, withoutBrackets(host), port);
  if (send) {
    trial.begin('sending');
    await new Promise<void>((resolve, reject) =>
      socket.write(send, (error) => (error ? reject(new Error(`could not send: ${reasonOf(error)}`)) : resolve())),
    );
  }
  const wanted = expect?.contains;
  if (!wanted) return;

  trial.begin(`waiting for ${quoted(wanted)}, having seen nothing`);
  let opening = '';
  let tail = '';
  for await (const chunk of socket.setEncoding('utf8') as AsyncIterable<string>) {
    if (opening === '') trial.record('first_byte_ms');
    if ((tail + chunk).includes(wanted)) return;
    if (socket.bytesRead >= PROBE_LIMITS.bodyBytes && opening !== '') break;
    tail = (tail + chunk).slice(-wanted.length);
    opening = (opening + chunk).slice(0, OPENING_CHARS);
    trial.doing = `waiting for ${quoted(wanted)}, having seen ${trial.shown(opening)}`;
  }
  throw unmet(`the reply to contain ${quoted(wanted)}`, trial.shown(opening || undefined));
}
