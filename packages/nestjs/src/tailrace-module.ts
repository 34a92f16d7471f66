import { Module, type DynamicModule } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { TailraceError } from '@tailrace/starter';
import { TailraceHealthIndicator } from './health-indicator.js';
import { LifeCycle } from './life-cycle.js';
import { checkObject, OPTIONS, optionsProviders } from './module-options.js';
import type { TailraceAsyncOptions, TailraceModuleOptions, Visibility } from './module-options.js';
import { openTailrace } from './open-tailrace.js';
import { aliasesOfOtherCopies } from './other-copies.js';
import { Tailrace } from './tailrace.js';

/** Provides `Tailrace` and `TailraceHealthIndicator`, and runs the decorated methods. Import it once. */
@Module({})
export class TailraceModule {
  static forRoot(options: TailraceModuleOptions & Visibility = {}): DynamicModule {
    checkObject("forRoot's argument", options);
    const { global, ...rest } = options;
    // Nest may serialise a module's values to make its key. The options hold clients and passwords, so a factory hides
    // them.
    return TailraceModule.forRootAsync({ global, useFactory: () => rest });
  }

  static forRootAsync(options: TailraceAsyncOptions): DynamicModule {
    const providers = optionsProviders(options);
    const { global = true, imports = [] } = options;
    if (typeof global !== 'boolean') throw new TailraceError('INVALID_OPTIONS', 'global must be true or false.');
    const aliases = aliasesOfOtherCopies();
    return {
      module: TailraceModule,
      global,
      imports,
      providers: [
        ...providers,
        { provide: Tailrace, useFactory: openTailrace, inject: [OPTIONS, ModulesContainer] },
        LifeCycle,
        TailraceHealthIndicator,
        ...aliases,
      ],
      exports: [Tailrace, TailraceHealthIndicator, ...aliases],
    };
  }
}
