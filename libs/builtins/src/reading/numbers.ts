import type { Decimal } from '#libs/contracts';
import { Failure } from '../failure';
import { quoted } from '../words';
import { textOf, valueAt } from './fields';
import type { Table } from './table';

const UNIT = String.raw`(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|Fr\.)`;
const NUMBER = new RegExp(
  String.raw`^(?<lead>[-+(]*)(?<before>${UNIT})?(?<sign>[-+(]?)(?<digits>[\d.,]*\d[.,]?)(?<power>[eE][-+]?\d+)?(?<percent>%?)\)?(?<after>${UNIT})?(?<trail>-|CR|DR)?\)?$`,
  'u',
);
const BLANK = /^(-*|–|—|n\/?a|#n\/a|nan|null|none)$/i;
const WELL_FORMED: Record<Decimal, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?$/,
  comma: /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$/,
};
const MARKS = ['point', 'comma'] as const;
const SIGNS: Record<string, string> = { '€': 'EUR', '£': 'GBP', US$: 'USD' };

interface Amount {
  value: number;
  currency: string;
}

function partsOf(text: string): Record<string, string | undefined> | undefined {
  return text.length > 60
    ? undefined
    : NUMBER.exec(
        text
          .normalize('NFKC')
          .replace(/[\s'’]/g, '')
          .replace(/[−–]/g, '-'),
      )?.groups;
}

/** A column of numbers. Those that show their decimal mark settle it for those, like 1,234, that do not. */
export function readNumbers({ items, nameOf }: Table, field: string, decimal?: Decimal): (Amount | undefined)[] {
  const values = items.map((item) => valueAt(item, field));
  const marksOf = (digits = ''): Decimal[] => MARKS.filter((mark) => WELL_FORMED[mark].test(digits));
  const shown = new Set<Decimal | undefined>();
  for (const value of values) {
    const marks = typeof value === 'string' ? marksOf(partsOf(value)?.digits) : [];
    if (marks.length === 1) shown.add(marks[0]);
  }
  const usual = decimal ?? (shown.size === 1 ? [...shown][0] : undefined);

  return values.map((value, index) => {
    if (typeof value === 'number' || typeof value === 'boolean') return { value: Number(value), currency: '' };
    const text = textOf(value);
    if (BLANK.test(text)) return undefined;
    const refuse = (why: string): Failure =>
      new Failure(`In ${nameOf(index)}, ${field} is ${quoted(text)}, which ${why}`);
    const { lead, before, sign, digits = '', power = '', percent, after, trail } = partsOf(text) ?? {};
    const marks = marksOf(digits).filter((mark) => mark === (decimal ?? mark));
    if (digits === '' || marks.length === 0)
      throw refuse(`is not a number${decimal ? ` with a decimal ${decimal}` : ''}. Correct it, or leave it empty.`);
    const mark = marks.length === 1 || /^\d+$/.test(digits) ? marks[0] : usual;
    if (mark === undefined) throw refuse('can be read in two ways. Set "decimal" to point or comma.');
    const plain = mark === 'point' ? digits.replaceAll(',', '') : digits.replaceAll('.', '').replace(',', '.');
    const size = Number(plain + power) / (percent ? 100 : 1);
    if (!Number.isFinite(size)) throw refuse('is too large. Correct it, or leave it empty.');
    const isNegative = /[-(]/.test(`${lead}${sign}`) || trail === '-' || trail === 'DR';
    const unit = before ?? after ?? '';
    return { value: isNegative ? -size : size, currency: SIGNS[unit] ?? unit };
  });
}
