import type { ModulesContainer } from '@nestjs/core';
import { createTailrace, TailraceError, type Tailrace } from '@tailrace/starter';
import { checkObject, OPTIONS, type TailraceModuleOptions } from './module-options.js';
import { nestLogger } from './nest-logger.js';

/** Connects, with delivery held back. */
export async function openTailrace(options: TailraceModuleOptions, modules: ModulesContainer): Promise<Tailrace> {
  checkObject("What forRootAsync's factory returns", options);
  if ([...modules.values()].filter(({ providers }) => providers.has(OPTIONS)).length > 1) {
    const message =
      'TailraceModule is set up twice, so each method would subscribe twice. Keep one forRoot or forRootAsync.';
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  const { logger = nestLogger(), autoStart = true, onFatal = logUnlessFailed } = options;
  // Anything but a boolean goes through, to be refused.
  const tailrace = await createTailrace({
    ...options,
    logger,
    onFatal,
    autoStart: autoStart === true ? false : autoStart,
  });
  return tailrace;

  /** A failure is logged as a notice. An operation that a handler began on its own subscription has none. */
  function logUnlessFailed(error: TailraceError, id: string): void {
    const hasFailed = tailrace.status().some((status) => status.id === id && status.state === 'failed');
    if (logger && !hasFailed) logger.error({ subscription: id }, error.message);
  }
}
