import type { Type } from '@nestjs/common';
import { IncidentsController } from './incidents.controller';

export const INCIDENT_CONTROLLERS: Type[] = [IncidentsController];
