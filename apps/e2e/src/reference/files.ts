import { builtDocuments } from '../surface/build';
import { choicesOf, variantsOf, type Schema } from '../surface/shapes';
import { counted, duration } from './amounts';
import { code, prose, table } from './markdown';

const INTRODUCTION = `Every key of a YAML document. [Runbooks, monitors and settings](../runbook.md) says how values are written, and which
keys go together. A number in brackets is the most characters, items or names. Where a map may be "short", one value stands for it: a
check's target, a probe's prober, a host, an output's target, an event's type, or an MCP server's command or URL.`;

const TITLES = { runbook: 'A runbook', monitor: 'A monitor', settings: 'The settings' };

export function filesPage(): string[] {
  const documents = builtDocuments();
  return [
    '# File keys',
    INTRODUCTION,
    ...Object.entries(TITLES).flatMap(([kind, title]) => {
      const document = documents[kind as keyof typeof TITLES];
      const parts = Object.entries(document.properties ?? {}).flatMap(([key, value]) => sections(key, value));
      return [`## ${title}`, keyTable(rowsOf(document, '', false)), ...parts, ...builtinSections(document)];
    }),
  ];
}

/** A key that has keys of its own gets a table, or one for each `type`. */
function sections(key: string, schema: Schema): string[] {
  const maps = mapsIn(schema, key);
  return maps.flatMap(({ path, map }) => {
    const type = maps.length > 1 ? ` of type ${code(String(map.properties?.type?.enum?.[0]))}` : '';
    return [`### ${code(path)}${type}`, keyTable(rowsOf(map))];
  });
}

function builtinSections({ allOf = [] }: Schema): string[] {
  return allOf.flatMap((rule) => {
    const rows = rowsOf(rule.then?.properties?.with ?? {});
    const builtin = String(rule.if?.properties?.builtin?.const);
    return rows.length > 0 ? [`### \`with\` for ${code(builtin)}`, keyTable(rows)] : [];
  });
}

const keyTable = (rows: string[][]): string => table(['key', 'value', 'default', 'meaning'], rows);

function rowsOf({ properties = {}, required = [] }: Schema, prefix = '', deep = true): string[][] {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const [, meaning, stated = ''] = /^(.*?) ?(?:Default: (.*)\.)?$/.exec(schema.description ?? '') ?? [];
    const inWords = /^[^\s`]+$/.test(stated) && stated !== 'all' ? code(stated) : prose(stated);
    const byDefault = required.includes(key) ? 'required' : inWords || defaultOf(schema);
    const below = deep ? mapsIn(schema, prefix + key).flatMap(({ path, map }) => rowsOf(map, `${path}.`)) : [];
    return [[code(prefix + key), valueOf(schema), byDefault, prose(meaning)], ...below];
  });
}

/** The maps with fixed keys that a value is, lists or names. The first way to write a value stands for the others. */
function mapsIn(schema: Schema, path: string): { path: string; map: Schema }[] {
  const variants = variantsOf(schema);
  const [{ items, additionalProperties } = {}] = variants;
  if (items) return mapsIn(items as Schema, `${path}[]`);
  if (typeof additionalProperties === 'object') return mapsIn(additionalProperties, `${path}.NAME`);
  return variants.filter(({ properties }) => properties).map((map) => ({ path, map }));
}

function valueOf(schema: Schema): string {
  const [first = {}, ...others] = variantsOf(schema);
  const { type, items, additionalProperties, properties, maxLength } = first;
  const most = (count: unknown): string => (typeof count === 'number' ? ` (${counted(count)})` : '');
  // A choice that may be written in either case is listed once.
  const choices = choicesOf(first)?.map(String);
  const listed = choices?.filter(
    (choice) => choice === choice.toUpperCase() || !choices.includes(choice.toUpperCase()),
  );
  if (listed) return listed.map(code).join(', ');
  if (items) return `list${most(schema.maxItems)} of ${valueOf(items as Schema)}`;
  if (properties) return others.some((other) => other.type === 'string') ? 'map, or short' : 'map';
  if (typeof additionalProperties === 'object')
    return `names${most(schema.maxProperties)} for ${valueOf(additionalProperties)}`;
  if (isDuration(first)) return `duration, ${range(first, (seconds) => duration(seconds * 1000))}`;
  if (type === 'boolean') return 'true or false';
  if (type === 'integer' || type === 'number') return range(first, counted);
  if (String(first.pattern).includes('\\$')) return 'dollars';
  if (typeof maxLength === 'number') return `text (${counted(maxLength)})`;
  return [type].flat().includes('object') ? 'map' : type || first.pattern ? 'text' : 'any';
}

const isDuration = ({ pattern }: Schema): boolean => String(pattern).includes('dhms');

function range({ minimum, maximum }: Schema, shown: (value: number) => string): string {
  return `${shown(minimum as number)} to ${shown(maximum as number)}`;
}

function defaultOf(schema: Schema): string {
  const value = schema.default as string | number | boolean | object | undefined;
  if (typeof value === 'number' && isDuration(schema)) return code(duration(value * 1000));
  if (Array.isArray(value)) return code(value.join(', '));
  return value === undefined || typeof value === 'object' ? '' : code(String(value));
}
