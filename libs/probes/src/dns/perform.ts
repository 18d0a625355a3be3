import type { MxRecord } from 'node:dns';
import { isIP } from 'node:net';
import { parse } from 'ipaddr.js';
import type { DnsCheck, DnsType } from '#libs/contracts';
import { objectionTo } from '../addresses';
import { reasonOf, withoutBrackets } from '../connect';
import { quoted, unmet, type Trial } from '../trial';

type Answer = string | string[] | MxRecord;

function textOf(answer: Answer): string {
  if (typeof answer === 'string') return answer;
  return Array.isArray(answer) ? answer.join('') : `${answer.priority} ${answer.exchange}`;
}

/** One spelling for each address or name. */
function folded(type: DnsType, text: string): string {
  if (type === 'TXT') return text;
  return isIP(text) ? parse(text).toString() : text.toLowerCase().replace(/\.$/, '');
}

function guarded(trial: Trial, resolver: string): string {
  const address = isIP(resolver) ? resolver : withoutBrackets(resolver.replace(/:\d+$/, ''));
  if (!isIP(address)) throw new Error(`the resolver ${quoted(resolver)} is not an address`);
  const objection = objectionTo(address, trial.vantage.allowPrivate);
  if (objection) throw new Error(objection);
  return resolver;
}

export async function perform(trial: Trial, { name, type, resolver, expect }: DnsCheck): Promise<void> {
  const client = trial.vantage.network.dnsClient(resolver && guarded(trial, resolver), trial.timeoutMs);
  trial.atEnd(() => client.cancel());
  trial.begin(`asking for the ${type} records of ${name}`);
  const records = await client.resolve(name, type as string).catch((error: unknown) => {
    throw unmet(`${type} records for ${name}`, reasonOf(error));
  });
  trial.record('dns_ms');

  const answers = (records as Answer[]).map((record) => folded(type, textOf(record)));
  if (answers.length === 0) throw unmet(`${type} records for ${name}`, 'none');
  // A mail server may be named with its priority or without.
  const spellings = type === 'MX' ? answers.flatMap((answer) => [answer, answer.replace(/^\d+ /, '')]) : answers;
  const missing = expect?.answers?.find((wanted) => !spellings.includes(folded(type, wanted)));
  if (missing !== undefined) throw unmet(`the ${type} answer ${quoted(missing)}`, trial.shown(answers));
}
