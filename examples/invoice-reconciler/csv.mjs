import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { TextDecoder } from 'node:util';

const MAX_MIB = 32;

/** Something in a file that a person must mend. */
export class InputError extends Error {}

/** The rows of a CSV file, each with the wanted columns and `where` it is, as file:line. */
export function readTable(file, columns) {
  const [header, ...rows] = parse(readText(file), file).filter(({ cells }) => cells.some((cell) => cell !== ''));
  const names = header?.cells.map((cell) => cell.toLowerCase()) ?? [];
  const unclear = columns.find((column) => names.filter((name) => name === column).length !== 1);
  if (unclear) {
    throw new InputError(
      `${file}: the first row needs one column "${unclear}". Start with a header such as ${columns.join()}, separated by commas.`,
    );
  }
  return rows.map(({ where, cells }) => {
    if (cells.length !== names.length) {
      throw new InputError(
        `${where}: the row has ${cells.length} fields and the header has ${names.length}. Quote a field that holds a comma.`,
      );
    }
    return { where, ...Object.fromEntries(columns.map((column) => [column, cells[names.indexOf(column)]])) };
  });
}

function readText(file) {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`${file}: there is no such file. Check the path.`);
  if (stats.size > MAX_MIB * 2 ** 20) throw new InputError(`${file}: it is over ${MAX_MIB} MiB. Split it by period.`);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new InputError(`${file}: it is not UTF-8. Save it as "CSV UTF-8".`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

function parse(text, file) {
  const field = /(?: *"(?<quoted>[^"]*(?:""[^"]*)*)" *|(?! *")(?<plain>[^,\n]*))(?<end>,|\n|$)/y;
  const rows = [];
  let line = 1;
  for (let end = '\n'; end !== '';) {
    const match = field.exec(text);
    if (!match)
      throw new InputError(`${file}:${line}: a quoted field does not end. Close it, and double each " in it.`);
    if (end === '\n') rows.push({ where: `${file}:${line}`, cells: [] });
    rows.at(-1).cells.push((match.groups.plain ?? match.groups.quoted.replaceAll('""', '"')).trim());
    line += match[0].split('\n').length - 1;
    end = match.groups.end;
  }
  return rows;
}

/** Text as a cell that a spreadsheet shows, and never runs as a formula. */
export function textCell(text) {
  const inert = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
