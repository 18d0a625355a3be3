import { Injectable } from '@nestjs/common';
import { hasMailProvider } from '#libs/channels';
import { Installation } from '#libs/host';
import type { Surroundings } from '#libs/incidents';
import { wholeNumberVariable } from '#libs/platform';

@Injectable()
export class AlerterSurroundings implements Surroundings {
  readonly hasMail = hasMailProvider();
  readonly repeatMs = wholeNumberVariable('MIDWATCH_PAGE_REPEAT_MS', 3_600_000, 100, 7 * 86_400_000);
  readonly groupMs = wholeNumberVariable('MIDWATCH_GROUP_MS', 5000, 0, 300_000);

  constructor(private readonly installation: Installation) {}

  get gatewayUrl(): string {
    return this.installation.gatewayUrl;
  }
}
