import type { Type } from '@nestjs/common';
import { ChannelsController } from './channels.controller';
import { DigestController } from './digest.controller';

export const CHANNEL_CONTROLLERS: Type[] = [ChannelsController, DigestController];
