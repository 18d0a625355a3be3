import {
  LIMITS,
  NAME,
  Refusal,
  storable,
  type CollectionItem,
  type CollectionItemPage,
  type CollectionPage,
} from '#libs/contracts';
import { LIVE_SCHEMA } from '../projection';
import type { Paging, ReadModels } from '../queries';
import { collectionItems, collections, itemId } from './projections';

/** By name. */
export async function listCollections(models: ReadModels, { limit, cursor = '' }: Paging): Promise<CollectionPage> {
  const rows = await models.read(collections, (table) =>
    table
      .createQueryBuilder()
      .where('id > :cursor', { cursor: storable(cursor) })
      .orderBy('id')
      .limit(limit + 1)
      .getMany(),
  );
  const page = rows.slice(0, limit);
  return { items: page.map(({ body }) => body), next_cursor: rows.length > limit ? (page.at(-1)?.id ?? null) : null };
}

/** By key. A page of large items ends early. */
export async function listCollectionItems(
  models: ReadModels,
  name: string,
  { limit, cursor = '', key }: Paging & { key?: string },
): Promise<CollectionItemPage> {
  if (!NAME.test(name) || !(await models.read(collections, (table) => table.existsBy({ id: name }))))
    throw new Refusal('not_found', `There is no collection named ${name}. A sync makes it with its first item.`);
  const after = itemId(name, storable(Buffer.from(cursor, 'base64url').toString()));
  // "0" is the character after "/".
  const rows = await models.read(collectionItems, (table) =>
    table.query<{ body: CollectionItem | null }[]>(
      `select case when sum(size) over (order by id) - size < ${LIMITS.pageBytes} then body end as body from (
         select id, body, octet_length(body::text) as size from ${LIVE_SCHEMA}.collection_items
         where id > $1 and id < $2 and ($3::text is null or id = $3) order by id limit $4
       ) page order by id`,
      [after, `${name}0`, key === undefined ? null : itemId(name, storable(key)), limit + 1],
    ),
  );
  const items = rows.slice(0, limit).flatMap(({ body }) => body ?? []);
  const last = rows.length > items.length ? items.at(-1) : undefined;
  return { items, next_cursor: last ? Buffer.from(last.key).toString('base64url') : null };
}
