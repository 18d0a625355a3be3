import { choicesOf, variantsOf, type Schema } from '../surface/shapes';
import { counted } from './amounts';
import { code, prose, table } from './markdown';

/** These have the keys of a YAML document, which another page lists. */
const DOCUMENTS: Record<string, string> = {
  RunnerDefinition: '[a runbook](files.md#a-runbook)',
  MonitorDefinition: '[a monitor](files.md#a-monitor)',
  Settings: '[the settings](files.md#the-settings)',
};
/** A longer list of choices gets a heading of its own. */
const CHOICES_IN_PLACE = 4;

export const HOW_TO_READ = 'A field with `?` may be absent.';

/** Describes JSON Schemas in words, and then each named shape that those descriptions link to. */
export class ShapeWriter {
  private readonly linked = new Set<string>();

  constructor(private readonly definitions: Record<string, Schema> = {}) {}

  named(name: string): string {
    const schema = this.definition(name);
    if (DOCUMENTS[name]) return DOCUMENTS[name];
    if (name.startsWith('PageOf')) return `a page of ${this.named(name.slice('PageOf'.length))}`;
    const isSmall = variantsOf(schema).every((one) => !one.properties && (one.enum?.length ?? 0) <= CHOICES_IN_PLACE);
    // A shape may refer to itself, so only one that refers to nothing is written in place.
    if (schema.$ref || (isSmall && !JSON.stringify(schema).includes('$ref'))) return this.typeOf(schema);
    this.linked.add(name);
    return `[${name}](#${name.toLowerCase()})`;
  }

  /** A table of its fields, or one for each of its variants. */
  fields(schema: Schema): string[] {
    if (schema.$ref) return this.fields(this.definition(nameIn(schema.$ref)));
    const variants = variantsOf(schema);
    if (!variants.every(({ properties }) => properties)) return [`Its value: ${this.typeOf(schema)}.`];
    return variants.flatMap((variant, index) => [
      variants.length === 1 ? '' : index === 0 ? 'Either:' : 'Or:',
      table(['field', 'value', 'meaning'], this.fieldsOf(variant)),
    ]);
  }

  linkedShapes(): string[] {
    const sections = new Map<string, string[]>();
    // Describing one may link to more, which this loop then reaches.
    for (const name of this.linked) {
      const schema = this.definition(name);
      sections.set(name, [`### ${name}`, prose(schema.description), ...this.fields(schema)]);
    }
    return [...sections.keys()].sort().flatMap((name) => sections.get(name) ?? []);
  }

  private fieldsOf({ properties = {}, required = [] }: Schema): [name: string, value: string, meaning: string][] {
    return Object.entries(properties).map(([name, field]) => {
      const byDefault = field.default === undefined ? '' : `, by default ${code(JSON.stringify(field.default))}`;
      const value = this.typeOf(field) + boundsOf(field) + byDefault;
      return [code(required.includes(name) ? name : `${name}?`), value, prose(field.description)];
    });
  }

  private typeOf(schema: Schema): string {
    return [...new Set(variantsOf(schema).flatMap((variant) => this.alternativesOf(variant)))].join(' or ');
  }

  private alternativesOf(schema: Schema): string[] {
    const { $ref, type = 'any', items, properties, additionalProperties } = schema;
    if ($ref) return [this.named(nameIn($ref))];
    if (Array.isArray(items)) return [`(${items.map((item) => this.typeOf(item)).join(', ')})`];
    if (items) return [`list of ${this.typeOf(items).replace(/.* or .*/, '($&)')}`];
    const fields = properties ? this.fieldsOf(schema) : [];
    if (fields.length > 0) return [`{ ${fields.map(([name, value]) => `${name} ${value}`).join(', ')} }`];
    if (typeof additionalProperties === 'object') return [`map of ${this.typeOf(additionalProperties)}`];
    return choicesOf(schema)?.map((choice) => code(String(choice))) ?? [type].flat();
  }

  private definition(name: string): Schema {
    const schema = this.definitions[name];
    if (!schema) throw new Error(`The build has no shape named ${name}.`);
    return schema;
  }
}

function boundsOf({ minimum = 0, maximum, maxLength, maxItems }: Schema): string {
  if (typeof maxLength === 'number') return `, up to ${counted(maxLength)} characters`;
  if (typeof maxItems === 'number') return `, up to ${counted(maxItems)} items`;
  const isBounded = typeof maximum === 'number' && maximum < Number.MAX_SAFE_INTEGER;
  return isBounded ? `, ${counted(minimum as number)} to ${counted(maximum)}` : '';
}

const nameIn = (reference: string): string => decodeURIComponent(reference.replace('#/definitions/', ''));
