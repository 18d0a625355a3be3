import type { DateOrder, Decimal, Source } from '#libs/contracts';
import { Key, type Kind, nested, oneOf } from '#libs/file-keys';
import { decimal, field, FROM, source } from '../shared-keys';

export class RecurringChargesSettings {
  @Key(source, FROM)
  from?: Source;

  @Key(field, 'The field that says who was paid. Default: one with a usual name, such as vendor or payee.')
  vendor?: string;

  @Key(field, 'The field with the day of a charge. Default: one with a usual name, such as date.')
  date?: string;

  @Key(field, 'The field with its amount. Default: one with a usual name, such as amount or total.')
  amount?: string;

  @Key(field, "The field with its currency. Default: currency, else the amount's own sign or code.")
  currency?: string;

  @Key(oneOf(['positive', 'negative']), 'The sign of a charge. Default: that of most amounts.')
  charges?: 'positive' | 'negative';

  @Key(oneOf(['dmy', 'mdy']), 'Whether the day or the month comes first, for dates that do not show it.')
  date_order?: DateOrder;

  @Key(decimal, 'The decimal mark, for amounts that do not show it.')
  decimal?: Decimal;
}

export const keys: Kind = nested(RecurringChargesSettings);
