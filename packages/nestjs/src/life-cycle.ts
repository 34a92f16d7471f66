import { Inject, Injectable } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { bind } from './bind.js';
import { discover, type DecoratedMethod } from './discover.js';
import { OPTIONS, type TailraceModuleOptions } from './module-options.js';
import { namingRefusal } from './naming-refusal.js';
import { startLastAndStopFirst } from './nest-internals/modules.js';
import { Tailrace } from './tailrace.js';

/**
 * Subscribes after every `onModuleInit`, delivers after every `onApplicationBootstrap`, and drains before any teardown.
 */
@Injectable()
export class LifeCycle implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    @Inject(Tailrace) private readonly tailrace: Tailrace,
    @Inject(OPTIONS) private readonly options: TailraceModuleOptions,
    @Inject(ModulesContainer) private readonly modules: ModulesContainer,
  ) {
    startLastAndStopFirst(modules, OPTIONS);
  }

  async onModuleInit(): Promise<void> {
    try {
      await Promise.all(discover(this.modules).map((decorated) => this.subscribe(decorated)));
    } catch (error) {
      // Nest calls no shutdown hook when a bootstrap fails.
      await this.tailrace.close();
      throw error;
    }
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.options.autoStart !== false) await this.tailrace.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.tailrace.close();
  }

  private async subscribe(decorated: DecoratedMethod): Promise<void> {
    await namingRefusal(decorated.place, this.tailrace.subscribe(bind(decorated)));
  }
}
