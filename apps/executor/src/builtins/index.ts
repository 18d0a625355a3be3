import type { Type } from '@nestjs/common';
import { BuiltinWork } from './builtin-work';
import { Stores } from './stores';

export { BuiltinWork };

export const BUILTIN_PROVIDERS: Type[] = [BuiltinWork, Stores];
