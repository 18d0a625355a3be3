import { Controller, Param, Query } from '@nestjs/common';
import type { CollectionItemPage, CollectionItemQuery, CollectionPage, PageQuery } from '#libs/contracts';
import { listCollectionItems, listCollections, ReadModels } from '#libs/read-models';
import { Route, type Paged } from '../http/route';

@Controller()
export class CollectionsController {
  constructor(private readonly models: ReadModels) {}

  @Route('GET /api/v1/collections', {
    role: 'read',
    summary: 'The collections that syncs fill, by name',
    query: 'PageQuery',
    reply: 'CollectionPage',
  })
  list(@Query() query: Paged<PageQuery>): Promise<CollectionPage> {
    return listCollections(this.models, query);
  }

  @Route('GET /api/v1/collections/:name/items', {
    role: 'read',
    summary: "A collection's items, by key",
    query: 'CollectionItemQuery',
    reply: 'CollectionItemPage',
  })
  items(@Param('name') name: string, @Query() query: Paged<CollectionItemQuery>): Promise<CollectionItemPage> {
    return listCollectionItems(this.models, name, query);
  }
}
