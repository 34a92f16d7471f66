import 'reflect-metadata';
import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { TailraceHealthIndicator } from '@tailrace/nestjs';
import { onTestFinished } from 'vitest';

@Controller('health')
class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly tailrace: TailraceHealthIndicator,
  ) {}

  @Get('live')
  live() {
    return this.health.check([() => this.tailrace.isLive()]);
  }

  @Get('ready')
  ready() {
    return this.health.check([() => this.tailrace.isReady('changes')]);
  }
}

@Module({ imports: [TerminusModule], controllers: [HealthController] })
export class HealthModule {}

/** An application that has not bootstrapped yet, and what it logs. It is closed when the test ends. */
export async function application(metadata) {
  @Module(metadata)
  class AppModule {}

  const logs = [];
  const writer =
    (level) =>
    (message, ...rest) =>
      logs.push({ level, message, context: rest.at(-1), stack: rest.at(-2) });
  const logger = Object.fromEntries(['debug', 'log', 'warn', 'error'].map((level) => [level, writer(level)]));
  const app = await NestFactory.create(AppModule, { logger, abortOnError: false, forceCloseConnections: true });
  onTestFinished(() => app.close());
  return {
    app,
    logs: (level) => logs.filter((line) => line.context === 'Tailrace' && line.level === level),
    listen: () => app.listen(0, '127.0.0.1'),
    get: async (path) => {
      const response = await fetch(`${await app.getUrl()}${path}`);
      return { status: response.status, body: await response.json() };
    },
  };
}
