import { CsvError, parse, type Options } from 'csv-parse/sync';
import { BUILTIN_LIMITS, type Item } from '#libs/contracts';
import { Failure } from '../failure';
import { quoted } from '../words';
import { folded, missing, type Wanted } from './fields';
import { tooMany, type Table } from './table';

const DELIMITERS = [',', ';', '\t', '|'];
/** The header is looked for in this much of the file's start. */
const HEAD = { rows: 50, chars: 256 * 1024 };
const TOTAL = /^(grand total|totals?|sum|summe|gesamt):?$/i;
const LENIENT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  ltrim: true,
};

interface Header {
  delimiter: string;
  row: number;
  names: string[];
  lacks: Wanted[];
}

/** The header is the first row that names the wanted fields, which tells it from a title and shows the separator. */
function findHeader(text: string, wanted: Wanted[], delimiters: string[]): Header | undefined {
  const candidates = delimiters.flatMap((delimiter) => {
    const options = { ...optionsFor(delimiter), to: HEAD.rows, skip_records_with_error: true };
    return parse(text.slice(0, HEAD.chars), options).map((cells, row): Header => {
      const names = cells.map((cell) => cell.trim().toLowerCase());
      const present = new Set(names.map(folded));
      return {
        delimiter,
        row,
        names,
        lacks: wanted.filter((one) => !one.names.some((name) => present.has(folded(name)))),
      };
    });
  });
  const width = ({ names }: Header): number => names.filter(Boolean).length;
  const isWhole = ({ lacks }: Header): boolean => lacks.length === 0;
  return candidates
    .filter((header) => width(header) > 0)
    .sort(
      (a, b) =>
        a.lacks.length - b.lacks.length ||
        (isWhole(a) && width(a) > 1 && width(b) > 1 ? a.row - b.row : 0) ||
        width(b) - width(a),
    )[0];
}

function optionsFor(delimiter: string): Options {
  return { ...LENIENT, delimiter, ltrim: /\S/.test(delimiter) };
}

function rowsOf(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...optionsFor(delimiter), to: 2 * BUILTIN_LIMITS.sourceItems + HEAD.rows });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Failure(`It is not valid CSV. ${error.message}. Close the quote, or save the file again.`);
  }
}

/** Field names are the header's, in lower case. Every value is text. */
export function readCsv(text: string, wanted: Wanted[], delimiter?: string): Table {
  const header = findHeader(text, wanted, delimiter === undefined ? DELIMITERS : [delimiter]);
  if (!header) throw new Failure('The CSV file is empty: it has not even a header. Export it again.');
  if (header.lacks[0]) throw missing(header.lacks[0], header.names.filter(Boolean));
  if (header.names.length > BUILTIN_LIMITS.columns)
    throw new Failure(`The header has more than ${BUILTIN_LIMITS.columns} columns. Export fewer.`);
  const { names } = header;
  const twice = names.find((name, column) => name !== '' && names.indexOf(name) < column);
  if (twice !== undefined) throw new Failure(`Two columns are named ${quoted(twice)}. Rename or remove one.`);

  const all = rowsOf(text, header.delimiter);
  if (all.length >= 2 * BUILTIN_LIMITS.sourceItems + HEAD.rows) throw tooMany();
  const items: Item[] = [];
  const rows: number[] = [];
  for (let row = header.row + 1; row < all.length; row++) {
    const cells = (all[row] as string[]).map((cell) => cell.trim());
    if (!cells.some(Boolean) || names.every((name, column) => name === (cells[column] ?? '').toLowerCase())) continue;
    if (cells.slice(names.length).some(Boolean))
      throw new Failure(
        `Row ${row + 1} has ${cells.length} cells, and the header has ${names.length}. Put quotes around each value that holds a ${quoted(header.delimiter)}.`,
      );
    const filled = names.map((name, column): [string, string] => [name, cells[column] ?? '']);
    items.push(
      Object.fromEntries(
        filled.flatMap(([name, cell], column) => (name || cell ? [[name || `column ${column + 1}`, cell]] : [])),
      ),
    );
    rows.push(row + 1);
  }
  const notes: string[] = [];
  if (isTotal(items.at(-1))) {
    items.pop();
    notes.push(`Row ${rows.pop()} is a total, and was left out.`);
  }
  return { items, notes, nameOf: (index) => `row ${rows[index]}` };
}

/** A spreadsheet's last row: a label and nothing else but sums. */
function isTotal(item: Item = {}): boolean {
  const [label = '', ...sums] = (Object.values(item) as string[]).filter(Boolean);
  return TOTAL.test(label) && sums.every((cell) => !/\p{L}{4}|\d[-/]\d|\.\d\d?\.\d/u.test(cell));
}
