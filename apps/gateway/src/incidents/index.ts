import type { Type } from '@nestjs/common';
import { EvidenceController } from './evidence.controller';
import { IncidentsController } from './incidents.controller';
import { LinksController } from './links.controller';

export const INCIDENT_CONTROLLERS: Type[] = [IncidentsController, EvidenceController, LinksController];
