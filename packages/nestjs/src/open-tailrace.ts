import type { ModulesContainer } from '@nestjs/core';
import { createTailrace, TailraceError, type Tailrace } from '@tailrace/starter';
import { checkObject, OPTIONS, type TailraceModuleOptions } from './module-options.js';
import { countModulesProviding } from './nest-internals/modules.js';
import { nestLogger } from './nest-logger.js';

/** Connects, but does not start delivery. `LifeCycle` does that once the application has bootstrapped. */
export async function openTailrace(options: TailraceModuleOptions, modules: ModulesContainer): Promise<Tailrace> {
  checkObject("What forRootAsync's factory returns", options);
  if (countModulesProviding(modules, OPTIONS) > 1) {
    const message =
      'TailraceModule is set up twice, so each method would subscribe twice. Keep one forRoot or forRootAsync.';
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  const { logger = nestLogger(), autoStart = true, onFatal = logUnlessFailed } = options;
  // An `autoStart` that is not a boolean is passed on as it is, so that `createTailrace` refuses it.
  const tailrace = await createTailrace({
    ...options,
    logger,
    onFatal,
    autoStart: autoStart === true ? false : autoStart,
  });
  return tailrace;

  /**
   * A subscription's failure is already logged through its notice. This logs the errors that have no notice: those of
   * an operation that a handler began on its own subscription.
   */
  function logUnlessFailed(error: TailraceError, id: string): void {
    const hasFailed = tailrace.status().some((status) => status.id === id && status.state === 'failed');
    if (logger && !hasFailed) logger.error({ subscription: id }, error.message);
  }
}
