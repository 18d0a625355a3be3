import { Injectable, type Type } from '@nestjs/common';
import type { Claim } from '../claim';
import type { MeterRequest, MeterSession } from './session';

@Injectable()
export class Meter {
  open(claim: Claim, request: MeterRequest): Promise<MeterSession> {
    return Promise.reject(new Error(`${claim.runId}: ${Object.keys(request.providers).join()} cannot be metered yet.`));
  }
}

export const METER_PROVIDERS: Type[] = [Meter];
