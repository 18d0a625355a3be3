import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { LIMITS } from '#libs/contracts';
import { fieldAt, isMap as isPlainMap } from '#libs/file-keys';
import { TOO_LARGE } from '../check-document';
import { type Advice, SPECIAL_START, YamlFault } from './syntax';

const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;
const NO_VALUE: Advice = [
  'An entry between { and } has no value.',
  'Put a space after each colon, and quote a value that holds a comma.',
];

/**
 * Turns a parsed document into plain JSON, and notes where each field starts. The parser's own conversion would
 * lose the positions and turn `1.10` into `1.1`.
 */
export class PlainBody {
  readonly offsets = new Map<string, number>();
  /** Faults after which the rest of the document can still be judged. */
  readonly faults: YamlFault[] = [];
  readonly value: unknown;
  private readonly anchors = new Map<string, { value: unknown; size: number }>();
  /** No more than the length of the JSON so far, with each alias written out. */
  private size = 0;

  constructor(root: ParsedNode) {
    this.offsets.set('', root.range[0]);
    this.value = this.convert(root, '');
  }

  private convert(node: ParsedNode, field: string): unknown {
    const [offset] = node.range;
    if (isAlias(node)) {
      const anchor = this.anchors.get(node.source);
      if (!anchor) throw new YamlFault(offset, SPECIAL_START, field);
      if ((this.size += anchor.size) > LIMITS.documentBytes) throw new YamlFault(offset, TOO_LARGE);
      return anchor.value;
    }
    if (node.tag !== undefined && !CORE_TAG.test(node.tag)) throw new YamlFault(offset, SPECIAL_START, field);
    const before = this.size++;
    let value: unknown;
    if (isScalar(node)) value = this.scalar(node);
    else if (isMap(node)) value = this.map(node, field);
    else value = node.items.map((item, index) => this.entry(item, item, fieldAt(field, index)));
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - before });
    return value;
  }

  private entry(start: ParsedNode, node: ParsedNode, field: string): unknown {
    this.offsets.set(field, start.range[0]);
    return this.convert(node, field);
  }

  /** A number or a boolean stays text unless it reads back exactly as it was written. */
  private scalar({ value, source }: Scalar.Parsed): unknown {
    this.size += source.length;
    const exact = (typeof value === 'boolean' || Number.isFinite(value)) && String(value) === source;
    return exact || value === null ? value : source;
  }

  private map(node: YAMLMap.Parsed, field: string): Record<string, unknown> {
    const own = new Map<string, unknown>();
    const merged: [string, unknown][] = [];
    for (const { key, value } of node.items) {
      const refuse = (advice: Advice, at: string): void =>
        void this.faults.push(new YamlFault(key.range[0], advice, at));
      if (!isScalar(key) || (key.tag !== undefined && !key.tag.endsWith(':str'))) {
        refuse(['A key here is not plain text.', 'Quote a value that starts with { or *, such as a template.'], field);
      } else if (value === null) {
        // Such a key is often the tail of a value, so it is not named.
        refuse(NO_VALUE, field);
      } else if (key.source === '<<' && key.type === 'PLAIN') {
        const maps: unknown[] = [this.convert(value, field)].flat();
        if (maps.every(isPlainMap)) merged.unshift(...maps.reverse().flatMap((map) => Object.entries(map)));
        else refuse(['Only maps can be merged.', 'Give << the alias of a map, or a list of those.'], field);
      } else if (own.has(key.source)) {
        const fix = 'Remove one of the two. Put a line of "---" between two runbooks.';
        refuse(['The key is given twice.', fix], fieldAt(field, key.source));
      } else {
        this.size += key.source.length;
        own.set(key.source, this.entry(key, value, fieldAt(field, key.source)));
      }
    }
    return Object.fromEntries([...merged, ...own]);
  }
}
