import { readTable } from '.';
import { isoDate, readDays } from './dates';
import { readNumbers } from './numbers';

const wanted = [{ setting: 'key', names: ['id'] }];
const csv = (text, layout = {}) => readTable({ bytes: Buffer.from(text), format: 'csv' }, layout, wanted).items;
const column = (values) => readTable({ value: values });
const numbers = (values, decimal?) => readNumbers(column(values), 'value', decimal).map((number) => number?.value);
const dates = (values, order?) => readDays(column(values), 'value', order).map(isoDate);

describe('CSV', () => {
  it.each(
    Object.entries({
      clean: 'id,name\n1,"A, B"\n2,C\n',
      'a BOM and CRLF': '\uFEFFid,name\r\n1,"A, B"\r\n2,C\r\n',
      'mixed line ends': 'id,name\r\n1,"A, B"\n2,C',
      semicolons: 'id;name\n1;A, B\n2;C\n',
      tabs: 'id\tname\n1\tA, B\n2\tC\n',
      'a title and empty rows': 'Export, March; all\n\nid,name\n,\n1,"A, B"\n\n2,C\n,\n',
      'a separator hint': 'sep=;\nid;name\n1;A, B\n2;C\n',
      'header case and spaces': ' ID , Name\n1, "A, B"\n2, C\n',
      'empty columns': ',id,name,\n,1,"A, B",\n,2,C,\n',
      'a repeated header and a total': 'id,name\n1,"A, B"\nid,name\n2,C\nTotal,\n',
    }),
  )('reads a file with %s', (_, text) => {
    expect(csv(text)).toEqual([
      { id: '1', name: 'A, B' },
      { id: '2', name: 'C' },
    ]);
  });

  it.each([
    ['id,amount\n1,2,50\n', /Row 2 has 3 cells.*quotes/],
    ['id,name\n1,"open\n', /not valid CSV/],
    ['id,name,Name\n', /Two columns are named "name"/],
    ['number;name\n1;A\n', /no field "id", only "number", "name".*"key"/],
    ['', /empty/],
  ])('says what is wrong with %j', (text, message) => {
    expect(() => csv(text)).toThrow(message);
  });

  it('asks for the encoding of a file that is not UTF-8', () => {
    const bytes = Buffer.from('id\nCafé\n', 'latin1');
    expect(() => csv(bytes)).toThrow(/set "encoding"/);
    expect(csv(bytes, { encoding: 'windows-1252' })).toEqual([{ id: 'Café' }]);
  });
});

describe('JSON', () => {
  it('finds the list, and takes no list of errors for an empty one', () => {
    expect(readTable({ value: { data: [{ id: 1 }], included: [] } }).items).toEqual([{ id: 1 }]);
    expect(readTable({ value: { a: { b: [{ id: 1 }] } } }, { items: 'a.b' }).items).toEqual([{ id: 1 }]);
    expect(readTable({ value: '{"id":1}\r\n\r\n{"id":2}\n' }, { format: 'jsonl' }).items).toHaveLength(2);
    expect(() => readTable({ value: { errors: [] } })).toThrow(/dotted path as "items"/);
  });

  it('refuses deep nesting', () => {
    expect(() => readTable({ value: '['.repeat(100) + ']'.repeat(100) })).toThrow(/64 levels/);
  });
});

describe('numbers', () => {
  it.each([
    '-1234.5',
    '-1234,50',
    '-$1,234.50',
    '$-1,234.50',
    '(1,234.50)',
    '-1.234,50 €',
    'EUR 1 234,50-',
    "−1'234.50",
    '-1.2345E+03',
  ])('reads %s', (text) => expect(numbers([text])).toEqual([-1234.5]));

  it('settles 1,234 by its column or its setting, and never by a guess', () => {
    expect(numbers(['1,234', '2.50', ''])).toEqual([1234, 2.5, undefined]);
    expect(numbers(['1,234', '2,50'])).toEqual([1.234, 2.5]);
    expect(numbers(['1.234'], 'comma')).toEqual([1234]);
    expect(() => numbers(['7', '1,234'])).toThrow(/item 2.*two ways.*"decimal"/);
    expect(() => numbers(['1.2.3'])).toThrow(/not a number/);
  });
});

describe('dates', () => {
  it.each([
    '2027-03-14',
    '2027-03-14T23:30:00-05:00',
    '2027/3/14',
    '20270314',
    '14.03.27',
    '3/14/2027 9:05 AM',
    '14-Mar-27',
    'Sunday, March 14th, 2027',
    '14. März 2027',
    '46460',
    '1805025600',
  ])('reads %s', (text) => expect(dates([text])).toEqual(['2027-03-14']));

  it('settles 01/02 by its column or its setting, and never by a guess', () => {
    expect(dates(['01/02/2027', '13/02/2027'])[0]).toBe('2027-02-01');
    expect(dates(['01/02/2027', '02/13/2027'])[0]).toBe('2027-01-02');
    expect(dates(['01/02/2027'], 'mdy')).toEqual(['2027-01-02']);
    expect(() => dates(['01/02/2027'])).toThrow(/item 1.*two ways.*"date_order"/);
    expect(() => dates(['2027-02-30'])).toThrow(/not a date/);
  });
});
