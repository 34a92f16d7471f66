import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { TailraceClient, TailraceServer } from '@tailrace/nestjs/transport';
import { until } from '@tailrace/test-rig';
import { onTestFinished } from 'vitest';
import { services } from '../../../test/support/buses.ts';

/** A scratch database, on which each microservice and each client has its own connection, as another process would. */
export async function microservices() {
  const base = await services();
  const errors = [];
  const logger = { log() {}, warn() {}, error: (error) => errors.push(String(error?.message ?? error)) };
  const connected = (options) => (options.bus || options.tailrace ? options : { url: base.url, ...options });

  async function create(metadata, options = {}) {
    @Module(Array.isArray(metadata) ? { controllers: metadata } : metadata)
    class AppModule {}
    const strategy = options instanceof TailraceServer ? options : new TailraceServer(connected(options));
    const app = await NestFactory.createMicroservice(AppModule, { strategy, logger, abortOnError: false });
    onTestFinished(() => app.close());
    return app;
  }

  async function serve(metadata, options = {}) {
    const app = await create(metadata, options);
    await app.listen();
    return app;
  }

  function connect(options = {}) {
    const client = new TailraceClient(connected(options));
    onTestFinished(() => client.close());
    return client;
  }

  return { ...base, errors, create, serve, connect };
}

/** Subscribes, and collects what comes. `ended` resolves with the values, and with the error if there was one. */
export function observe(observable) {
  const values = [];
  let subscription;
  const ended = new Promise((resolve) => {
    subscription = observable.subscribe({
      next: (value) => values.push(value),
      complete: () => resolve({ values }),
      error: (error) => resolve({ values, error }),
    });
  });
  return {
    values,
    ended,
    unsubscribe: () => subscription.unsubscribe(),
    upTo: (marker) => until(() => values.includes(marker), { message: `no value ${marker}` }),
  };
}

export const replyOf = (client, pattern, data = {}) => observe(client.send(pattern, data)).ended;
