import type { Source } from '#libs/contracts';
import { flag, Key, type Kind, nested } from '#libs/file-keys';
import { field, fields, FROM, number, source } from '../shared-keys';

export class DedupeSettings {
  @Key(source, FROM)
  from?: Source;

  @Key(fields, 'The fields whose text is compared.', 'Name them, such as "fields: [title, body]".')
  fields!: string[];

  @Key(field, "The field that names an item. Default: a collection's key, an output's id, else the row's number.")
  id?: string;

  @Key(number(0.5, 1), 'The share of their three-letter pieces that duplicates have in common.')
  threshold = 0.7;

  @Key(flag(), 'Duplicates must hold the same numbers, so that invoice 17 is not taken for invoice 18.')
  same_numbers = true;
}

export const keys: Kind = nested(DedupeSettings);
