import type { DedupeSettings, Source } from '#libs/contracts';
import type { Kind } from '../keys/kind';
import { Key, nested } from '../keys/section';
import { field, fields, FROM, number, source } from './keys';

class DedupeKeys implements DedupeSettings {
  @Key(source, FROM)
  from?: Source;

  @Key(fields, 'The fields whose text is compared.', 'Name them, such as "fields: [title, body]".')
  fields!: string[];

  @Key(field, "The field that names an item. Default: a collection's key, an output's id, else the row's number.")
  id?: string;

  @Key(number(0.5, 1), 'The share of their three-letter pieces that duplicates have in common.')
  threshold = 0.7;
}

export const dedupe: Kind = nested(DedupeKeys);
