// Nest exports `ModulesContainer`, but does not document the module records and instance wrappers in it. Its
// `DiscoveryService` returns the same wrappers, and no public API orders the life-cycle hooks. So all that reads or
// writes those records is here, and test/nest-internals.test.ts fails if a new version of Nest changes them.

import type { InjectionToken } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';

export interface ProviderInstance {
  /** Unless the scope is `singleton`, this is only a placeholder, whose constructor has not run. */
  readonly instance: unknown;
  readonly moduleName: string;
  /** `request` also if it only depends on a request-scoped provider. */
  scope(): 'singleton' | 'transient' | 'request';
}

/** Every provider and controller of the application. */
export function* instancesIn(modules: ModulesContainer): Generator<ProviderInstance> {
  for (const module of modules.values()) {
    for (const wrapper of [...module.providers.values(), ...module.controllers.values()]) {
      yield {
        instance: wrapper.instance,
        moduleName: module.name,
        scope() {
          if (wrapper.isTransient) return 'transient';
          return wrapper.isDependencyTreeStatic() ? 'singleton' : 'request';
        },
      };
    }
  }
}

export function countModulesProviding(modules: ModulesContainer, token: InjectionToken): number {
  return modulesProviding(modules, token).length;
}

/**
 * Makes the module that provides `token` the last whose start-up hooks run, and the first whose shutdown hooks do. Nest
 * starts modules in falling order of their `distance` from the root module, and shuts them down in rising order. A
 * global module would otherwise count as the farthest.
 */
export function startLastAndStopFirst(modules: ModulesContainer, token: InjectionToken): void {
  for (const module of modulesProviding(modules, token)) module.distance = -1;
}

function modulesProviding(modules: ModulesContainer, token: InjectionToken) {
  return [...modules.values()].filter(({ providers }) => providers.has(token));
}
