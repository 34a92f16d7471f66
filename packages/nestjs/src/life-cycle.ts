import { Inject, Injectable } from '@nestjs/common';
import type { OnApplicationBootstrap, OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { isTailraceError, TailraceError } from '@tailrace/starter';
import { bind } from './bind.js';
import { discover, type Found } from './discover.js';
import { OPTIONS, type TailraceModuleOptions } from './module-options.js';
import { Tailrace } from './tailrace.js';

/** Subscribes after every `onModuleInit`, delivers after every `onApplicationBootstrap`, and drains before any teardown. */
@Injectable()
export class LifeCycle implements OnModuleInit, OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    @Inject(Tailrace) private readonly tailrace: Tailrace,
    @Inject(OPTIONS) private readonly options: TailraceModuleOptions,
    @Inject(ModulesContainer) private readonly modules: ModulesContainer,
  ) {
    // Nest calls hooks from the module farthest from the root inwards, and outwards at shutdown. It counts a global
    // module as the farthest, which would deliver first and drain last. So this one goes ahead of the root.
    for (const module of modules.values()) if (module.providers.has(OPTIONS)) module.distance = -1;
  }

  async onModuleInit(): Promise<void> {
    try {
      await Promise.all(discover(this.modules).map((found) => this.subscribe(found)));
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

  private async subscribe(found: Found): Promise<void> {
    try {
      await this.tailrace.subscribe(bind(found));
    } catch (cause) {
      if (!isTailraceError(cause)) throw cause;
      const reason = cause.message.replace(`${cause.code}: `, '');
      throw new TailraceError(cause.code, `${found.place} cannot subscribe. ${reason}`, { cause });
    }
  }
}
