import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { Database } from '#libs/event-log';
import type { Service } from '#libs/host';
import { ReadModels } from '#libs/read-models';
import { BacktestController } from './backtest/backtest.controller';
import { ApplyController } from './definitions/apply.controller';
import { Applier } from './definitions/applier';
import { RunnerViews } from './definitions/runner-views';
import { RunnersController } from './definitions/runners.controller';
import { SettingsController } from './definitions/settings.controller';
import { EventsController } from './feed/events.controller';
import { Entrance } from './http/entrance';
import { createHttpApp } from './http/http-app';
import { ProblemFilter } from './http/problem.filter';
import { RouteGuard } from './http/route.guard';
import { INCIDENT_CONTROLLERS } from './incidents';
import { CHANNEL_CONTROLLERS } from './channels';
import { CHECK_CONTROLLERS, CHECK_PROVIDERS } from './checks';
import { DEAD_LETTER_CONTROLLERS } from './dead-letters';
import { OUTPUT_CONTROLLERS, OUTPUT_PROVIDERS } from './outputs';
import { QUEUE_CONTROLLERS, QUEUE_PROVIDERS } from './queue';
import { ArchivesController } from './archives/archives.controller';
import { BUDGET_CONTROLLERS, BUDGET_PROVIDERS } from './budgets';
import { SKILL_CONTROLLERS } from './skills';
import { COLLECTION_CONTROLLERS, COLLECTION_PROVIDERS } from './collections';
import { MONITOR_CONTROLLERS, MONITOR_PROVIDERS } from './monitors';
import { STATUS_PAGE_CONTROLLERS, STATUS_PAGE_PROVIDERS } from './status-page';
import { Doctor } from './operations/doctor';
import { MetricsController } from './operations/metrics.controller';
import { OpenController } from './operations/open.controller';
import { ReplayController } from './operations/replay.controller';
import { StatusController } from './operations/status.controller';
import { Backpressure } from './runs/backpressure';
import { GateController } from './runs/gate.controller';
import { RunsController } from './runs/runs.controller';
import { TriggerController } from './runs/trigger.controller';
import { Callers } from './access/callers';
import { Guesses } from './access/guesses';
import { SecretsController } from './access/secrets.controller';
import { TranscriptsController } from './transcripts/transcripts.controller';
import { Sessions } from './access/sessions';
import { SessionsController } from './access/sessions.controller';
import { DashboardFiles } from './dashboard/dashboard-files';
import { EditsController } from './definitions/edits.controller';
import { RevisionsController } from './definitions/revisions.controller';
import { ScheduleController } from './definitions/schedule.controller';
import { HandlingController } from './summaries/handling.controller';
import { MonitorSummariesController } from './summaries/monitor-summaries.controller';
import { OverviewController } from './summaries/overview.controller';
import { RunnerSummariesController } from './summaries/runner-summaries.controller';
import { Tokens } from './access/tokens';
import { TokensController } from './access/tokens.controller';

@Module({
  controllers: [
    TriggerController,
    RunsController,
    GateController,
    TranscriptsController,
    RunnersController,
    ApplyController,
    BacktestController,
    EditsController,
    RevisionsController,
    ScheduleController,
    SettingsController,
    OverviewController,
    HandlingController,
    MonitorSummariesController,
    RunnerSummariesController,
    ...INCIDENT_CONTROLLERS,
    ...CHANNEL_CONTROLLERS,
    ...CHECK_CONTROLLERS,
    ...DEAD_LETTER_CONTROLLERS,
    ...STATUS_PAGE_CONTROLLERS,
    ...MONITOR_CONTROLLERS,
    ...COLLECTION_CONTROLLERS,
    ...SKILL_CONTROLLERS,
    ...BUDGET_CONTROLLERS,
    ...QUEUE_CONTROLLERS,
    ...OUTPUT_CONTROLLERS,
    EventsController,
    SecretsController,
    SessionsController,
    TokensController,
    StatusController,
    ReplayController,
    ArchivesController,
    OpenController,
    MetricsController,
  ],
  providers: [
    ...CHECK_PROVIDERS,
    ...STATUS_PAGE_PROVIDERS,
    ...MONITOR_PROVIDERS,
    ...COLLECTION_PROVIDERS,

    ...BUDGET_PROVIDERS,
    ...QUEUE_PROVIDERS,
    ...OUTPUT_PROVIDERS,
    Applier,
    Backpressure,
    Callers,
    Entrance,
    Guesses,
    Doctor,
    DashboardFiles,
    RunnerViews,
    Sessions,
    Tokens,
    { provide: ReadModels, inject: [Database], useFactory: (database: Database) => new ReadModels(database) },
    { provide: APP_GUARD, useClass: RouteGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
class GatewayModule {}

export const service: Service = { name: 'gateway', module: GatewayModule, createHttpApp };
