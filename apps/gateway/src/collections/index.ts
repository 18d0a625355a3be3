import type { Type } from '@nestjs/common';
import { CollectionsController } from './collections.controller';

export const COLLECTION_CONTROLLERS: Type[] = [CollectionsController];
export const COLLECTION_PROVIDERS: Type[] = [];
