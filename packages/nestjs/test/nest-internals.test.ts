import 'reflect-metadata';
import { Controller, Global, Inject, Injectable, Module, Scope } from '@nestjs/common';
import { ModulesContainer, NestFactory } from '@nestjs/core';
import { expect, test } from 'vitest';
import { countModulesProviding, instancesIn, startLastAndStopFirst } from '../src/nest-internals/modules.ts';

test("Nest's records give each provider and controller with its module and its scope", async () => {
  @Injectable()
  class Single {}
  @Injectable({ scope: Scope.TRANSIENT })
  class Transient {}
  @Injectable({ scope: Scope.REQUEST })
  class PerRequest {}
  @Controller()
  class Dependent {
    constructor(@Inject(PerRequest) readonly perRequest) {}
  }
  @Module({ providers: [Single] })
  class Feature {}
  @Module({ imports: [Feature], providers: [Single, Transient, PerRequest], controllers: [Dependent] })
  class Root {}

  const app = await NestFactory.createApplicationContext(Root, { logger: false });
  const modules = app.get(ModulesContainer);
  const found = [...instancesIn(modules)]
    .filter(({ instance }) => [Single, Transient, PerRequest, Dependent].some((type) => instance instanceof type))
    .map((provider) => `${provider.instance.constructor.name} in ${provider.moduleName}: ${provider.scope()}`);
  await app.close();
  expect(found.sort()).toEqual([
    'Dependent in Root: request',
    'PerRequest in Root: request',
    'Single in Feature: singleton',
    'Single in Root: singleton',
    'Transient in Root: transient',
  ]);
  expect([Single, Transient, 'none'].map((token) => countModulesProviding(modules, token))).toEqual([2, 1, 0]);
});

test('a global module can be made to start after the root module, and to stop before it', async () => {
  const calls = [];
  const hooksOf = (name) => ({
    onModuleInit: () => calls.push(`init ${name}`),
    onApplicationBootstrap: () => calls.push(`bootstrap ${name}`),
    onModuleDestroy: () => calls.push(`destroy ${name}`),
  });
  function useFactory(modules) {
    startLastAndStopFirst(modules, 'moved');
    return hooksOf('moved');
  }
  @Global()
  @Module({ providers: [{ provide: 'moved', useFactory, inject: [ModulesContainer] }] })
  class Moved {}
  @Module({ imports: [Moved], providers: [{ provide: 'root', useValue: hooksOf('root') }] })
  class Root {}

  const app = await NestFactory.createApplicationContext(Root, { logger: false });
  await app.close();
  expect(calls).toEqual([
    'init root',
    'init moved',
    'bootstrap root',
    'bootstrap moved',
    'destroy moved',
    'destroy root',
  ]);
});
