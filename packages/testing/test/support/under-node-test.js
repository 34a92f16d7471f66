import { test } from 'node:test';
import { memoryStore } from '@tailrace/core';
import { checkpointStoreSuite } from '@tailrace/testing';

const broken = () => ({ ...memoryStore(), delete: async () => true });

checkpointStoreSuite(process.argv[2] === 'broken' ? broken : memoryStore, { test, staleFor: 0 });
