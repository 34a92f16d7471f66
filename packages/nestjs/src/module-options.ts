import type { FactoryProvider, ModuleMetadata, Provider, Type } from '@nestjs/common';
import { TailraceError, type TailraceOptions } from '@tailrace/starter';

/** The options of `createTailrace`. With `autoStart: false`, delivery waits for your own `start()`. */
export type TailraceModuleOptions = TailraceOptions;

export interface TailraceOptionsFactory {
  createTailraceOptions(): TailraceModuleOptions | Promise<TailraceModuleOptions>;
}

export interface Visibility {
  /** Whether every module may inject `Tailrace` without an import. `true` by default. */
  readonly global?: boolean | undefined;
}

/** Takes one of `useFactory`, `useClass` and `useExisting`. */
export interface TailraceAsyncOptions extends Visibility, Pick<ModuleMetadata, 'imports'> {
  readonly useFactory?: ((...injected: never[]) => TailraceModuleOptions | Promise<TailraceModuleOptions>) | undefined;
  readonly inject?: FactoryProvider['inject'];
  readonly useClass?: Type<TailraceOptionsFactory> | undefined;
  readonly useExisting?: Type<TailraceOptionsFactory> | string | symbol | undefined;
}

/** A global symbol, so that a module from another copy of this package is found too. */
export const OPTIONS = Symbol.for('tailrace.nestjs.options');

const SOURCES = ['useFactory', 'useClass', 'useExisting'] as const;
const KEYS: readonly string[] = [...SOURCES, 'inject', 'imports', 'global'];

/** The providers that give `OPTIONS`. */
export function optionsProviders(options: TailraceAsyncOptions): Provider[] {
  checkObject("forRootAsync's argument", options);
  const unknown = Object.keys(options).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) {
    throw invalid(`forRootAsync has no option ${JSON.stringify(unknown)}. It takes ${KEYS.join(', ')}.`);
  }
  if (SOURCES.filter((source) => options[source] !== undefined).length !== 1) {
    throw invalid('Give forRootAsync exactly one of useFactory, useClass and useExisting.');
  }
  const { useFactory, inject = [], useClass, useExisting } = options;
  if (useFactory) return [{ provide: OPTIONS, useFactory, inject }];
  const fromFactory = { provide: OPTIONS, useFactory: optionsFromFactory, inject: [useClass ?? useExisting!] };
  return useClass ? [useClass, fromFactory] : [fromFactory];
}

function optionsFromFactory(factory: TailraceOptionsFactory) {
  if (typeof factory?.createTailraceOptions === 'function') return factory.createTailraceOptions();
  throw invalid('What useClass or useExisting names must have a method createTailraceOptions().');
}

/** The value is not shown, since it may be a connection string. */
export function checkObject(name: string, value: unknown): void {
  if (typeof value !== 'object' || value === null) throw invalid(`${name} must be an object of options.`);
}

const invalid = (message: string) => new TailraceError('INVALID_OPTIONS', message);
