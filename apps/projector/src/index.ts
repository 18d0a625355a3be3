import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { ProjectHandler } from './project.handler';

@Module({ controllers: [ProjectHandler] })
class ProjectorModule {}

export const service: Service = { name: 'projector', module: ProjectorModule, consumesEvents: true };
