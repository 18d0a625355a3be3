import { built } from '../surface/build';
import type { Schema } from '../surface/shapes';
import { code, prose } from './markdown';
import { HOW_TO_READ, ShapeWriter } from './shapes';

const INTRODUCTION = `Every type of event, with the fields of its \`data\`. ${HOW_TO_READ} [Events](../events.md) has the envelope,
the JSON Schema, and how to follow the feed.`;

export function eventsPage(): string[] {
  const { definitions } = built<Schema>('./events.schema.json');
  const shapes = new ShapeWriter(definitions);
  const data = definitions?.EventData?.properties ?? {};
  const types = Object.keys(data).sort();
  const familyOf = (type: string): string => type.replace(/\..*/, '.*');

  const describe = (type: string): string[] => {
    const schema = data[type] as Schema;
    if (!schema.description) throw new Error(`In libs/contracts, give the event ${type} a /** comment */.`);
    return [`### ${code(type)}`, prose(schema.description), ...shapes.fields(schema)];
  };
  return [
    '# Event types',
    INTRODUCTION,
    ...[...new Set(types.map(familyOf))].flatMap((family) => [
      `## ${code(family)} events`,
      ...types.filter((type) => familyOf(type) === family).flatMap(describe),
    ]),
    '## Shapes',
    ...shapes.linkedShapes(),
  ];
}
