import { BUILTIN_LIMITS, cut, derivedId } from '#libs/contracts';
import { MOST_FINDINGS } from '../analysis';
import type { Finding, Outcome } from '../job';
import { needField, readTable, textOf, valueAt, type Data } from '../reading';
import { counted, wordsOf } from '../words';
import { findClusters, type Clustering, type Text } from './clusters';
import type { DedupeSettings } from './keys';

const SHOWN_MEMBERS = 25;

export function duplicatesIn(
  texts: string[],
  settings: Pick<DedupeSettings, 'threshold' | 'same_numbers'>,
): Clustering {
  function* prepared(): Generator<Text> {
    for (const text of texts) {
      const words = wordsOf(text);
      const numbers = settings.same_numbers ? words.join(' ').match(/\d+/g) : null;
      yield { words, block: [...new Set(numbers)].sort().join() };
    }
  }
  return findClusters(prepared(), settings.threshold);
}

export function analyse(data: Data, settings: DedupeSettings): Outcome {
  const compared = settings.fields.map((name) => ({ setting: 'fields', names: [name] }));
  const { items, nameOf, isKeyed, notes } = readTable(data, settings.from, compared);
  const fields = compared.map((wanted) => needField(items, wanted));
  const id = settings.id && needField(items, { setting: 'id', names: [settings.id] });
  const texts = items.map((item) =>
    fields
      .map((field) => textOf(valueAt(item, field)))
      .join(' ')
      .slice(0, BUILTIN_LIMITS.comparedChars),
  );
  const { clusters } = duplicatesIn(texts, settings);

  const idOf = (index: number): string => (id && textOf(valueAt(items[index], id))) || nameOf(index);
  const shown = (index = 0): string => cut((texts[index] ?? '').replace(/\s+/g, ' ').trim(), 120);
  const describe = (members: number[]): Finding => {
    // A row's number changes when rows are added above it, and its text does not.
    const identities = members.map((index) => (id || isKeyed ? idOf(index) : shown(index)));
    const lines = members.slice(0, SHOWN_MEMBERS).map((index) => `- ${cut(idOf(index), 100)}: ${shown(index)}`);
    if (members.length > SHOWN_MEMBERS) lines.push(`- and ${members.length - SHOWN_MEMBERS} more`);
    const whole = id || isKeyed ? '' : members.map((index) => texts[index]).sort()[0];
    return {
      key: derivedId('duplicates', JSON.stringify([identities.sort(), whole])),
      title: `${members.length} near-duplicates: ${shown(members[0])}`,
      body: lines.join('\n'),
    };
  };
  const spare = clusters.reduce((sum, { length }) => sum + length - 1, 0);
  return {
    summary: `${counted(clusters.length, 'group')} of near-duplicates in ${counted(items.length, 'item')}, with ${counted(spare, 'spare item')}`,
    produced: clusters.length,
    findings: clusters
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_FINDINGS)
      .map(describe),
    notes,
  };
}
