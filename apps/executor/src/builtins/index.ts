import { Injectable, type Type } from '@nestjs/common';
import type { Claim, Ending } from '../claim';
import type { Work } from '../work';

@Injectable()
export class BuiltinWork implements Work {
  run({ definition }: Claim): Promise<Ending> {
    return Promise.reject(new Error(`${definition.runner} cannot be run yet.`));
  }
}

export const BUILTIN_PROVIDERS: Type[] = [BuiltinWork];
